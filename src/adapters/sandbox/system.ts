import { existsSync, readFileSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { entriesOf, orAbsent, realPath, statOf } from "./paths.ts";

const LINUX = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"],
  "/sys/devices/system/cpu",
  ...["certs", "cert.pem", "ca-bundle.pem", "openssl.cnf"].map((name) => `/etc/ssl/${name}`),
  ...["ca-trust", "java", "tls/certs", "tls/cert.pem", "tls/openssl.cnf"].map((name) => `/etc/pki/${name}`),
  "/var/lib/ca-certificates",
];
// The rest of /etc is where services keep their passwords, and root could read those even without its powers.
const IN_ETC =
  /^(alternatives|ca-certificates|crypto-policies|fonts|group|ld\.so\..*|ld-musl.*|locale\.alias|localtime|timezone|mime\.types|os-release|debian_version|protocols|services|terminfo|(java|maven|gradle|perl|php|python|ruby|mono|dotnet|ghc|texmf|chromium).*|R)$/;
const MACOS = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"],
  ...["Apple", "Developer", "Frameworks", "Java"].map((name) => `/Library/${name}`),
  ...["/Applications/Xcode.app", "/nix/store", "/var/select", "/var/db/timezone", "/var/db/dyld"],
  ...["ssl", "hosts", "passwd", "group", "localtime", "protocols", "services"].map((name) => `/etc/${name}`),
];

/** The operating system's programs, libraries and certificates. */
export function systemPaths(): string[] {
  if (process.platform === "darwin") return MACOS;
  return [...LINUX, ...entriesOf("/etc").flatMap(({ name }) => (IN_ETC.test(name) ? `/etc/${name}` : []))];
}

/** Where applications and their data are commonly kept among the system's folders. */
const APPLICATION_DATA = ["/usr/src", "/usr/home", "/usr/local/src", "/usr/local/var"];
const SYSTEM_FOLDER = /^(\/usr(\/local)?)?(\/(s?bin|lib\w*|share|include)?)?$/;

/** The home, the temporary folder and the host application's folder. They stay hidden even under `/usr`. */
export function privateFolders(): string[] {
  const folders = [homedir(), orAbsent(() => userInfo().homedir), tmpdir(), process.cwd(), applicationFolder()];
  return [...folders, ...APPLICATION_DATA]
    .flatMap((folder) => (folder && realPath(folder)) || [])
    .filter((folder) => !SYSTEM_FOLDER.test(folder) && statOf(folder)?.isDirectory());
}

/** The package of the script that Node was started with, unless that is an installed tool. */
function applicationFolder(): string | undefined {
  const script = realPath(process.argv[1] ?? "");
  if (!script || script.includes("/node_modules/")) return undefined;
  for (let folder = dirname(script); folder !== "/"; folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return dirname(script);
}

/** The Unix sockets that programs on this machine have bound. A read-only mount does not stop a connection to one. */
export function boundSockets(): string[] {
  const table = orAbsent(() => readFileSync("/proc/net/unix", "utf8")) ?? "";
  const paths = new Set(Array.from(table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm), ([, path = ""]) => path));
  return [...paths].flatMap((path) => (statOf(path)?.isSocket() && realPath(path)) || []);
}
