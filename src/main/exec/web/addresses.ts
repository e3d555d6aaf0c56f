import ipaddr from 'ipaddr.js';

/** What the user has named, of what lies behind their firewall. */
export interface Named {
  /** From domain rules and grants. Only an address, or `localhost`, counts: no name and no pattern. */
  hosts: string[];
  /** Local ports. */
  ports: number[];
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** An IPv4 address that is written as IPv6 counts as itself. */
function parse(host: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

export function isPublic(address: string): boolean {
  const parsed = parse(address);
  return parsed?.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

/** A name is not enough, as whoever owns it can point it anywhere. */
export function isNamed(address: string, port: number, { hosts, ports }: Named): boolean {
  const parsed = parse(address)?.toString();
  if (parsed === undefined) return false;
  const isLocalhost = parsed === '127.0.0.1' || parsed === '::1';
  if (isLocalhost && (hosts.includes('localhost') || ports.includes(port))) return true;
  return hosts.some((host) => parse(host)?.toString() === parsed);
}
