// The queues that requests have asked about. Each stays open, and does nothing between requests.
import type { App, Config } from "../config/config.ts";
import { Problem } from "../errors.ts";
import { type Client, queueConfig } from "../queue/client.ts";
import type { Store } from "../queue/store/database.ts";
import { openStore } from "../queue/store/open.ts";
import { readStats } from "../queue/store/read.ts";
import type { Catalog } from "./catalog.ts";
import { Recent } from "./recent.ts";
import { Refusal } from "./refusal.ts";

class OpenQueue {
  app: App;
  readonly stats = new Recent(async () => readStats((await this.client()).store));
  readonly #catalog: Catalog;
  #opened: { database: string; store: Promise<Store> } | undefined;

  constructor(app: App, catalog: Catalog) {
    this.app = app;
    this.#catalog = catalog;
  }

  /** On the database that the cfg names now, even if that file has been replaced. */
  async client(): Promise<Client> {
    const config = await this.#config();
    for (;;) {
      const opened = (this.#opened ??= { database: config.database, store: openStore(config.database) });
      const store = await opened.store.catch((error) => {
        if (this.#opened === opened) this.#opened = undefined;
        throw error;
      });
      if (opened.database === config.database && store.isCurrent()) return { app: this.app, config, store };
      if (this.#opened === opened) await this.close();
    }
  }

  async close(): Promise<void> {
    const opened = this.#opened;
    this.#opened = undefined;
    await opened?.store.then((store) => store.close()).catch(() => {});
  }

  async #config(): Promise<Config<"queue">> {
    const config = await this.#catalog.configOf(this.app);
    try {
      return queueConfig(this.app, config);
    } catch (error) {
      throw error instanceof Problem ? Refusal.from(error, 409) : error;
    }
  }
}

export type { OpenQueue };

export class Queues {
  readonly #catalog: Catalog;
  readonly #open = new Map<string, OpenQueue>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  of(app: App): OpenQueue {
    const queue = this.#open.getOrInsertComputed(app.stateDir, () => new OpenQueue(app, this.#catalog));
    // The user's own cfg may have taken the shipped one's place.
    queue.app = app;
    return queue;
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#open.values(), (queue) => queue.close()));
  }
}
