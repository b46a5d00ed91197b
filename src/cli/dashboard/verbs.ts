import type { Verbs } from "../command.ts";

export const verbs: Verbs<"dashboard"> = {
  link: {
    usage: "link",
    summary: "print the link that signs a browser in",
    load: async () => (await import("./credentials.ts")).printing("link"),
  },
  token: {
    usage: "token",
    summary: "print the token, for `Authorization: Bearer TOKEN`",
    load: async () => (await import("./credentials.ts")).printing("token"),
  },
};
