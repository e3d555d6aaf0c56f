import { execa } from 'execa';
import { quote } from '../../lib/quote';
import type { Environment } from '../environment/environment';

/**
 * Node cannot make a system call of its own, and Perl comes with git. The calls are 444 to create a
 * rule set, 445 to add a rule and 446 to enforce it. Bit 16 is the right to connect to a socket that
 * was made outside, which nothing is given. Any rule set also forbids moving a file between folders,
 * bit 13, unless a rule allows that.
 */
const RESTRICT = `
my $handled = pack("Q", 1 << 13 | 1 << 16);
my $rules = syscall(444, $handled, 8, 0);
$rules >= 0 && open(my $root, "<", "/") or die "Landlock: $!";
my $rule = pack("Ql", 1 << 13, fileno($root));
syscall(445, $rules, 1, $rule, 0) == 0 && syscall(446, $rules, 0) == 0 or die "Landlock: $!";
delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!";`;

const HAS_SOCKET_RIGHT = 'exit(syscall(444, 0, 0, 1) < 9)';

/** Goes before a command, which can then connect only to Unix sockets that it made itself. */
export const WITH_LANDLOCK = `env PERL_BADLANG=0 perl -e ${quote(RESTRICT)} --`;

/** Landlock has governed Unix sockets since its version 9, in Linux 7.1. */
export async function hasLandlock(env: Environment): Promise<boolean> {
  const options = { env, extendEnv: false, reject: false, stdio: 'ignore' } as const;
  return !(await execa('perl', ['-e', HAS_SOCKET_RIGHT], options)).failed;
}
