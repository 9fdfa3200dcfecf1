"""The job's side: prepares the recorder, and brings each finished trial into the store."""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

import harbor.job
from harbor.job import Job
from harbor.models.job.result import JobResult
from harbor.models.trial.result import TrialResult
from harbor.models.verifier.result import VerifierResult
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.trial import Trial
from harbor.utils.pass_at_k import compute_pass_at_k_by_evals

from proctor_harbor.cli import Proctor, ProctorError
from proctor_harbor.recording import Recording
from proctor_harbor.rewards import Audit, rewards_of, without_scores


class ProctorPlugin:
    """Each argument is given as `--pk NAME=VALUE`."""

    def __init__(
        self,
        *,
        store: str | None = None,
        rules: str | list[str] | None = None,
        judges: str = "none",
        rewards: bool = False,
        recorder: str | None = None,
    ) -> None:
        if not isinstance(rewards, bool):
            raise ProctorError(f"rewards must be true or false, not {rewards!r}")
        # Harbor reads each value as JSON where it can, so a name may arrive as a number.
        self._proctor = Proctor(None if store is None else str(store))
        files = rules if isinstance(rules, list) else [] if rules is None else [rules]
        self._rules = [f"--rules={file}" for file in files]
        self._judges = f"--judges={judges or 'none'}"
        self._adds_rewards = rewards
        self._given_recorder = recorder
        self._scratch = tempfile.TemporaryDirectory(prefix="proctor-harbor-")
        self._importing = asyncio.Lock()
        self._runs: dict[str, str] = {}
        self._recorded: set[str] = set()

    async def on_job_start(self, job: Job) -> None:
        # A bad store, rule file or judges file stops the job before it has cost anything.
        try:
            await self._check_settings()
            recorder = await self._find_recorder()
        except ProctorError as error:
            raise SystemExit(str(error)) from None
        # Harbor's public hooks describe a trial, but give neither its agent nor its environment.
        queue = getattr(job, "_trial_queue", None)
        if queue is None or not hasattr(queue, "_setup_hooks"):
            raise ProctorError("The plugin does not know this version of Harbor. It is tested with 0.25")
        set_up_hooks = queue._setup_hooks

        def follow(trial: Trial) -> None:
            recording = Recording(trial, recorder)
            # Before Harbor's own hooks, which add the trial's rewards to the job's figures.
            trial.add_hook(TrialEvent.END, lambda event: self._finish(trial, recording, event))
            set_up_hooks(trial)

        queue._setup_hooks = follow
        if self._adds_rewards:
            harbor.job.compute_pass_at_k_by_evals = pass_at_k  # type: ignore[attr-defined]

    async def on_job_end(self, job_result: JobResult) -> None:
        self._scratch.cleanup()
        say(
            f"trials in the store: {len(self._runs)}, of which recorded: {len(self._recorded)}."
            " `proctor report` sums them up"
        )

    async def _check_settings(self) -> None:
        await self._proctor.run("runs")
        empty = f"--store={self._scratch.name}/store"
        try:
            await self._proctor.run("audit", empty, "--all", self._judges, *self._rules)
        except ProctorError as error:
            # Its first line only says that the store is empty.
            raise ProctorError(str(error).split("\n", 1)[-1]) from None

    async def _find_recorder(self) -> Path:
        if self._given_recorder is not None:
            folder = Path(str(self._given_recorder)).resolve()
            if not (folder / "programs.json").is_file():
                raise ProctorError(f"{folder} holds no recorder. `proctor recorder DIR` makes one")
            return folder
        folder = Path(self._scratch.name, "recorder")
        await self._proctor.run("recorder", folder, *self._rules)
        return folder

    async def _finish(self, trial: Trial, recording: Recording, event: TrialHookEvent) -> None:
        result = event.result
        # A cancelled trial is no attempt: resuming the job replaces it.
        if result.exception_info and result.exception_info.exception_type == "CancelledError":
            if recording.withheld:
                shutil.rmtree(recording.withheld)
            return
        audit: Audit | None = None
        try:
            run = await self._import(trial, recording)
            [audit] = json.loads(await self._proctor.run("audit", run, "--json", self._judges, *self._rules))
        except (ProctorError, OSError) as error:
            say(f"{result.trial_name} has no scores: {error}")
            if recording.withheld and recording.withheld.exists():
                say(f"its record holds a secret, and was left in {recording.withheld}")
        if self._adds_rewards:
            add_rewards(result, rewards_of(audit))
            trial.paths.result_path.write_text(result.model_dump_json(indent=4))

    async def _import(self, trial: Trial, recording: Recording) -> str:
        name, folder = trial.config.trial_name, trial.paths.trial_dir
        if recording.withheld:
            await asyncio.to_thread(shutil.copytree, folder, recording.withheld, True, dirs_exist_ok=True)
            folder = recording.withheld
        bundles = folder / "proctor"
        if recording.problem:
            say(f"{name} is read from its logs, as {recording.problem}")
            # Set incomplete bundles aside, or an import would take them for the whole trial.
            if bundles.exists():
                bundles.rename(folder / "proctor-incomplete")
        async with self._importing:
            # Harbor retries a trial under the same name, and discards the earlier try.
            self._recorded.discard(name)
            if earlier := self._runs.pop(name, None):
                await self._proctor.run("rm", earlier)
            [run] = json.loads(await self._proctor.run("import", folder, "--json"))
        self._runs[name] = run["id"]
        if run["format"] == "bundle":
            self._recorded.add(name)
        elif bundles.exists():
            say(f"{name} is read from its logs, as its record is damaged or shows no conversation")
        if recording.withheld:
            (trial.paths.trial_dir / "proctor-withheld.json").write_text(json.dumps({"run": run["id"]}))
            shutil.rmtree(recording.withheld)
            say(f"{name} holds a secret, so its record is in the store only, as run {run['id']}")
        return self._runs[name]


def add_rewards(result: TrialResult, scores: dict[str, float]) -> None:
    own = (result.verifier_result and result.verifier_result.rewards) or {}
    if taken := sorted(own.keys() & scores.keys()):
        say(f"no rewards were added to {result.trial_name}, as its verifier gives {', '.join(taken)}")
    else:
        result.verifier_result = VerifierResult(rewards={**own, **scores})


def pass_at_k(trial_results: list[TrialResult]) -> dict[str, dict[int, float]]:
    """Harbor computes pass@k only from a single reward, so Proctor's scores are hidden from it."""

    def as_verified(result: TrialResult) -> TrialResult:
        own = without_scores(result.verifier_result.rewards if result.verifier_result else None)
        return result.model_copy(update={"verifier_result": VerifierResult(rewards=own)})

    return compute_pass_at_k_by_evals([as_verified(result) for result in trial_results])


def say(text: str) -> None:
    print(f"proctor: {text}", file=sys.stderr)
