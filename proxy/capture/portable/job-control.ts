import { findProgram } from "../../../util/find-program.js";
import type { Launched, Launcher } from "../capture.js";
import { sendSignal } from "./programs.js";

/**
 * A Perl script that leads the terminal's session and runs the agent in the foreground, because Ctrl-Z cannot
 * stop a session leader. Node lacks the system calls for this, and Perl comes with macOS and most Linux
 * systems.
 */
const SESSION_LEADER = `
  use POSIX;
  delete $ENV{PERL_BADLANG};
  $SIG{TTOU} = "IGNORE";
  my $agent = fork // die "proctor: fork: $!\\n";
  if (!$agent) {
    setpgid(0, 0);
    tcsetpgrp(0, $$);
    $SIG{TTOU} = "DEFAULT";
    exec { $ARGV[0] } @ARGV;
    exit 127;
  }
  $SIG{$_} = sub { kill $_[0], $agent } for qw(HUP INT QUIT TERM USR1 USR2);
  $SIG{CONT} = sub { kill "CONT", -$agent };
  my $status;
  while (waitpid($agent, WUNTRACED) > 0) {
    $status = \${^CHILD_ERROR_NATIVE};
    last unless WIFSTOPPED($status);
    kill "URG", getppid;
  }
  tcsetpgrp(0, $$); # or what the agent left running would be hung up
  exit WEXITSTATUS($status) if WIFEXITED($status);
  sigaction(WTERMSIG($status), POSIX::SigAction->new("DEFAULT"));
  kill WTERMSIG($status), $$;
`;

/** Launches the agent so that, at a terminal, stopping it stops Proctor too. */
export function launchWithJobControl(
  launcher: Launcher,
  command: string[],
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
): Launched & { underLeader: boolean } {
  const perl = launcher.terminal && findProgram("/usr/bin/perl");
  if (!perl) return { ...launcher.launch(command, { cwd, env }), underLeader: false };

  const leader = launcher.launch([perl, "-e", SESSION_LEADER, "--", ...command], {
    cwd,
    env: { ...env, PERL_BADLANG: "0" },
  });
  const stopToo = () => launcher.suspend().then(() => sendSignal(leader.pid, "SIGCONT"));
  process.on("SIGURG", stopToo);
  const exited = leader.exited.finally(() => process.off("SIGURG", stopToo));
  return { pid: leader.pid, exited, underLeader: true };
}
