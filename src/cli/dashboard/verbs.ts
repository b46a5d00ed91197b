import type { Verbs } from "../command.ts";

export const verbs: Verbs<"dashboard"> = {
  link: {
    usage: "link",
    summary: "Print the link that signs a browser in.",
    load: async () => (await import("./credentials.ts")).printing("link"),
  },
  token: {
    usage: "token",
    summary: "Print the token, for `Authorization: Bearer TOKEN`.",
    load: async () => (await import("./credentials.ts")).printing("token"),
  },
};
