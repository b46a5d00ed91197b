from pyrunner import Worker


class Hello(Worker):
    def run(self):
        self.logger.info("Hello, " + self.argv[0])
        self.context["greeted"] = self.argv[0]
