"""Records a trial's agent inside its environment, and fetches the bundles."""

import json
import re
import shlex
import shutil
import tempfile
from contextvars import ContextVar
from pathlib import Path

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.oracle import OracleAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.agent.context import AgentContext
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.trial import Trial

from proctor_harbor.cli import ProctorError

HOME = "/opt/proctor-recorder"
RECORDER = f"{HOME}/recorder"
BUNDLE = re.compile(r"\d+(\.[a-z-]+)*\.proctor")
TIMEOUT_SECONDS = 600


class Recording:
    """Follows one trial. A recorder that cannot be set up leaves the trial to run without it."""

    def __init__(self, trial: Trial, recorder: Path) -> None:
        self.problem: str | None = None
        """Why some of the agent's work is in no bundle."""
        self.withheld: Path | None = None
        """A private folder with the trial's bundles, once one holds a secret. People share a job's folder."""
        self._trial = trial
        self._recorder = recorder
        self._programs: dict[str, list[str]] = json.loads((recorder / "programs.json").read_text())
        self._step = 0
        self._instruction = ""
        # Harbor's own polling shares the environment, from another task.
        self._in_agent = ContextVar("in_agent", default=False)
        self._exec = trial.agent_environment.exec
        self._run = trial.agent.run

        if not isinstance(trial.agent, BaseInstalledAgent | OracleAgent):
            self.problem = f"{trial.agent.name()} runs outside the task's environment"
            return
        trial.agent.run = self._run_agent  # type: ignore[method-assign]
        trial.agent_environment.exec = self._exec_recorded  # type: ignore[method-assign]
        # Both are outside the agent's time limit.
        trial.add_hook(TrialEvent.AGENT_START, self._start)
        trial.add_hook(TrialEvent.AGENT_END, self._end)

    @property
    def _state(self) -> str:
        """A folder for each step, as steps may run as different users."""
        return f"{HOME}/steps/{self._step}"

    async def _start(self, _event: TrialHookEvent) -> None:
        if self.problem:
            return
        self._step += 1
        environment = self._trial.agent_environment
        try:
            if self._step == 1:
                await self._must(f"mkdir -p {HOME}")
                await environment.upload_dir(self._recorder, HOME)
                # Some environments upload without modes. Only the recorder may read the rules.
                await self._must(
                    f"cd {HOME} && chmod -R a+rX . && chmod a+x recorder node lib/* dist/native/*"
                    " && rm settings.json"
                )
            await self._must(f"mkdir -p {self._state} && chmod 777 {self._state}")
            await environment.upload_file(self._recorder / "settings.json", f"{self._state}/settings.json")
            await self._must(f"chmod a+r {self._state}/settings.json")
        except Exception as error:
            self.problem = f"the recorder could not be copied: {error}"

    async def _run_agent(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        self._instruction = instruction
        if not self.problem:
            try:
                await self._must(f"{RECORDER} check {self._state}", user=None)
            except Exception as error:
                self.problem = f"the recorder does not run in this image: {error}"
        token = self._in_agent.set(not self.problem)
        try:
            await self._run(instruction=instruction, environment=environment, context=context)
        finally:
            self._in_agent.reset(token)

    async def _exec_recorded(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        recorded = self._in_agent.get() and user is None
        # An environment may carry out one command by running others.
        token = self._in_agent.set(False)
        try:
            command = self._recorded(command) if recorded else command
            return await self._exec(command=command, cwd=cwd, env=env, timeout_sec=timeout_sec, user=user)
        finally:
            self._in_agent.reset(token)

    def _recorded(self, command: str) -> str:
        record = f"{RECORDER} record {self._state}"
        name = self._trial.agent.name()
        if name not in self._programs:
            return f"{record} bash -c {shlex.quote(command)}"
        # A shell function stands in for the agent's program, so its adapter gets the real command line.
        programs = sorted({name, *self._programs[name]})
        return "".join(f'{program}() {{ {record} {program} "$@"; }}; ' for program in programs) + command

    async def _end(self, _event: TrialHookEvent) -> None:
        if self.problem:
            return
        try:
            await self._must(
                shlex.join([RECORDER, "collect", self._state, self._trial.agent.name(), self._instruction])
            )
            await self._fetch_bundles()
        except Exception as error:
            self.problem = f"the record could not be fetched: {error}"

    async def _fetch_bundles(self) -> None:
        """They go beside `agent/` and not into it, since the agent can write there."""
        folder = self._trial.paths.trial_dir / "proctor"
        with tempfile.TemporaryDirectory() as fetched:
            await self._trial.agent_environment.download_dir(f"{self._state}/bundles", fetched)
            bundles = [
                file
                for file in Path(fetched).iterdir()
                if BUNDLE.fullmatch(file.name) and file.is_file() and not file.is_symlink()
            ]
            if not bundles:
                raise ProctorError("the agent's program was not seen to start")
            if not self.withheld and any(".secret" in bundle.suffixes for bundle in bundles):
                self.withheld = Path(tempfile.mkdtemp(prefix="proctor-withheld-"))
                # Bundles of only some steps would pass for the whole trial.
                if folder.exists():
                    shutil.move(folder, self.withheld)
            folder = self.withheld / "proctor" if self.withheld else folder
            folder.mkdir(exist_ok=True)
            for bundle in bundles:
                shutil.move(bundle, folder / f"{self._step}-{bundle.name}")

    async def _must(self, command: str, user: str | None = "root") -> None:
        result = await self._exec(command=command, user=user, timeout_sec=TIMEOUT_SECONDS)
        if result.return_code != 0:
            raise ProctorError((result.stderr or result.stdout or f"exit code {result.return_code}").strip())
