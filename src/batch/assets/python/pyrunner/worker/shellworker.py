from .abstract import Worker


class ShellWorker(Worker):
    """For subclasses. A task that names this class itself is run without Python."""

    def run(self):
        from subprocess import PIPE, STDOUT, Popen

        with Popen(["/bin/sh", "-c", *self.argv], stdout=PIPE, stderr=STDOUT) as shell:
            for line in shell.stdout:
                self.logger.info(line.decode(errors="backslashreplace").rstrip("\n"))
        return shell.returncode if shell.returncode >= 0 else 128 - shell.returncode
