/** Names and addresses that are reserved for examples and tests (RFC 2606, 5737 and 3849), so no account is there. */
const EXAMPLE_HOST =
  /(?:^|\.)(?:example\.(?:com|net|org)|example|invalid|test)$|^(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d+$|^\[2001:db8:/i;
/** This machine, or a service beside it such as `db`. A real password may be in use there. */
const LOCAL_HOST = /^(?:[a-z][\w-]*|.*\.localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/i;
const STOCK_PASSWORD =
  /^(?:(?:my|your|db|test|testing|dev|dummy|fake|example|foo|bar|pass|passwd|password|pwd|secret|changeme|postgres|mysql|mongo|root)[_-]?){1,3}\d{0,4}$/i;
const CROSSED_OUT = /^[\w-]{0,16}?(?:x{20,}|0{20,})$/i;

const LOGIN = /:\/\/([^\s:/]{1,256}):([^\s@/]{1,256})@([^\s/?"'`<>)\\;]*)/g;
const SCHEME_LENGTH = "jdbc:postgresql".length;
/** The longest that `LOGIN` needs: a user, a password and a host name. */
const LOGIN_LENGTH = 3 * 260;

/**
 * Whether what the scanner found at `index` only stands for a secret. The scanner may end a URL inside its host name, or
 * run on into the next URL, so each login that begins in the finding is read again from the text.
 */
export function isPlaceholder(text: string, index: number, value: string): boolean {
  if (CROSSED_OUT.test(value)) return true;
  if (!/^[a-z:+]+:\/\//.test(value) || /[?&;](?:password|pwd)=/i.test(value)) return false;
  const length = value.length + SCHEME_LENGTH;
  const logins = [...text.slice(index, index + length + LOGIN_LENGTH).matchAll(LOGIN)].filter(
    (login) => login.index < length,
  );
  return (
    logins.length > 0 && logins.every(([, user = "", password = "", hosts = ""]) => isMadeUp(user, password, hosts))
  );
}

function isMadeUp(user: string, password: string, hosts: string): boolean {
  const stock = STOCK_PASSWORD.test(password) || password === user;
  const names = hosts.split(",").flatMap((host) => host.replace(/(?::\d*)?\.?$/, "") || []);
  return names.length > 0 && names.every((name) => EXAMPLE_HOST.test(name) || (stock && LOCAL_HOST.test(name)));
}
