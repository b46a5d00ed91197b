// The apps that the dashboard knows. A request can name one of these, and never a path.
import { basename, join } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import type { App, Config } from "../config/config.ts";
import { isActive, recordedApps, SHIPPED, userApp, userFolder } from "../control/find.ts";
import { localApps } from "../control/local-apps.ts";
import { type AppStatus, statusOf, tryConfig } from "../control/status.ts";
import { readSaved } from "../loop/saved.ts";
import { readStatus } from "../loop/status.ts";
import { fingerprint, statOf } from "../os/files.ts";
import { type Censor, censorOf, secretsOf } from "./censor.ts";
import { CpuMeter } from "./cpu-meter.ts";
import { Recent } from "./recent.ts";
import { Refusal } from "./refusal.ts";

export type ListedApp = AppStatus & { id: string };
type Loaded = Awaited<ReturnType<typeof tryConfig>> & { secrets: Set<string>; censor: Censor };

/** Two folders may each have a `web`, so the name alone is not enough. */
export const idOf = ({ name, stateDir }: App) => `${name}@${basename(stateDir)}`;

function knownApps(folder: string): App[] {
  const started = recordedApps().filter((each) => isActive(each) || statOf(each.app.cfg));
  const apps = [
    ...SHIPPED.map(userApp).filter(({ stateDir }) => statOf(stateDir)),
    ...[folder, userFolder()].flatMap((from) => localApps(from)),
    ...started.map(({ app }) => app),
  ];
  return [...new Map(apps.map((app) => [app.stateDir, app])).values()].sort(
    (a, b) => a.name.localeCompare(b.name, "en", { numeric: true }) || a.cfg.localeCompare(b.cfg),
  );
}

export class Catalog {
  readonly #token: string;
  readonly #apps: Recent<App[]>;
  readonly #meter = new CpuMeter();
  readonly #configs = new Map<string, { seen: string; loaded: Loaded }>();

  readonly statuses = new Recent(async () => {
    const table = await this.#meter.table();
    const statuses: ListedApp[] = [];
    for (const app of await this.#apps.get()) {
      statuses.push(await this.statusOf(app, table));
      await letOthersRun();
    }
    return statuses;
  });

  constructor(folder: string, token: string) {
    this.#token = token;
    this.#apps = new Recent(async () => knownApps(folder));
  }

  /** By its id, or by its name if no other app has that. */
  async find(id: string): Promise<App> {
    const search = async () => (await this.#apps.get()).filter((app) => idOf(app) === id || app.name === id);
    if ((await search()).length === 0) this.#apps.forget();
    const [app, other] = await search();
    if (!app) throw new Refusal(404, id, "there is no such app", "Name one that /api/apps lists");
    if (other)
      throw new Refusal(409, id, `this could be ${idOf(app)} or ${idOf(other)}`, "Give the whole id");
    return app;
  }

  /**
   * The cfg that the app's loop is using, or else its file. Either is read again only when it has changed,
   * as reading a shell cfg runs it.
   */
  readonly load = async (app: App): Promise<Loaded> => {
    const filesOf = (loaded?: Loaded) => [
      join(app.stateDir, "loop.json"),
      join(app.stateDir, "status.json"),
      app.cfg,
      ...(loaded?.config?.watched ?? []),
    ];
    const kept = this.#configs.get(app.stateDir);
    if (kept?.seen === filesOf(kept?.loaded).map(fingerprint).join()) return kept.loaded;
    const before = new Map(filesOf(kept?.loaded).map((path) => [path, fingerprint(path)]));
    const status = readStatus(app.stateDir);
    const config = status && isActive({ app, status }) ? readSaved(app.stateDir)?.config : undefined;
    const read = config ? { config } : await tryConfig(app);
    // A secret that the cfg no longer has may still be in the log.
    const secrets = new Set([...(kept?.loaded.secrets ?? [this.#token]), ...secretsOf(read.config)]);
    const loaded = { ...read, secrets, censor: censorOf(secrets) };
    const seen = filesOf(loaded).map((path) => before.get(path) ?? fingerprint(path));
    this.#configs.set(app.stateDir, { seen: seen.join(), loaded });
    return loaded;
  };

  async configOf(app: App): Promise<Config> {
    const { config, error, censor } = await this.load(app);
    if (config) return config;
    throw Refusal.from({ message: censor(error!) }, 409);
  }

  async censorFor(app: App): Promise<Censor> {
    return (await this.load(app)).censor;
  }

  async statusOf(app: App, table?: Parameters<typeof statusOf>[1]): Promise<ListedApp> {
    const [status, censor] = [await statusOf(app, table, this.load), await this.censorFor(app)];
    const { failing, cfg_error: cfgError, last_exit: lastExit } = status;
    return {
      id: idOf(app),
      ...status,
      failing: censor(failing),
      cfg_error: censor(cfgError),
      last_exit: lastExit && { ...lastExit, reason: censor(lastExit.reason) },
    };
  }
}
