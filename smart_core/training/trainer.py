"""A training run, from cases to a model with its measured errors."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from smart_core.errors import SmartError
from smart_core.model.hardware import best_device
from smart_core.model.trained import TrainedModel
from smart_core.training.batches import Batches, repeated
from smart_core.training.evaluation import POINTS, Score, fit_margins, score, summarise
from smart_core.training.fitting import fit_model
from smart_core.training.optimiser import Optimiser
from smart_core.training.options import Options
from smart_core.training.processes import Processes
from smart_core.training.run import Progress, RunFolder
from smart_core.training.splits import Splits

VALIDATIONS = 8
MOST_VALIDATION_CASES = 64  # while training; the final errors use them all
# When the clock sets the budget, validation waits until it would take under this share of it.
VALIDATION_SHARE = 0.1
# In choosing the model. The drag errors of a few cases can be small by chance.
DRAG_SAY = 0.2
LOG_ROWS = 400
# Reading a loss makes the host wait for a GPU, so the steps between checks are run blind.
BLIND_STEPS = {"cuda": 20}


@dataclass(frozen=True)
class Status:
    stage: str
    done: float
    loss: float | None = None
    validation: dict[str, float] | None = None
    seconds: float = 0.0  # of training so far, before a resumption too

    @property
    def seconds_left(self) -> float:
        """At the whole run's pace. The recent pace misleads, as validating pauses the steps."""
        return self.seconds * (1 - self.done) / self.done if self.done else 0.0


class Trainer:
    """Takes up the run in `run` where its checkpoint left it."""

    def __init__(
        self,
        splits: Splits,
        options: Options,
        run: RunFolder,
        base: TrainedModel | None = None,
        processes: Processes = Processes(),  # noqa: B008
    ) -> None:
        self._splits, self._options, self._run, self._processes = splits, options, run, processes
        self._base, self._recipe = base, run.recorded_recipe() or options.recipe(base)
        torch.manual_seed(options.seed)
        self.model = fit_model(splits["train"], self._recipe, base)
        self.model.network.to(best_device())
        self.progress = Progress()
        self._best: dict[str, Tensor] = {}
        epoch = repeated(splits["train"], self.model, self._recipe)
        self._batches = Batches(epoch, self.model, self._recipe, options.seed, processes)
        self._optimiser = Optimiser(self.model, self._recipe, processes, options.compile)
        self._total_steps = options.total_steps(self._recipe, self._batches.steps_per_epoch)
        self._validation_seconds = 0.0
        if run.checkpoint.exists():
            self.progress, (weights, state, self._best) = run.load("network", "optimiser", "best")
            try:
                self.model.network.load_state_dict(weights)
            except RuntimeError as error:
                raise SmartError(
                    f"{run.checkpoint}: its network is not the size that {run.record.name} gives; "
                    "the preset or the model to adapt has changed since the run began"
                ) from error
            self._optimiser.restore(state)

    def train(self, report: Callable[[Status], None] = lambda status: None) -> TrainedModel:
        progress, leads = self.progress, self._processes.leads
        if not self._total_steps and self._done < 1:
            # Off the clock, or it would take all of a short budget.
            for done in self._batches.prepare():
                report(Status("Preparing", done))
        board = SummaryWriter(self._run.folder, purge_step=progress.step + 1) if leads else None
        began, saved = time.monotonic() - progress.seconds, time.monotonic()
        unlogged: list[float] = []
        try:
            while self._done < 1:
                before = self._done
                unlogged += self._take_steps()
                progress.seconds = self._processes.leaders(time.monotonic() - began)
                if not board:
                    continue
                validation = self._validate_if_due()
                done = min(self._done, 1)
                report(Status("Training", done, unlogged[-1], validation, progress.seconds))
                if validation or int(self._done * LOG_ROWS) > int(before * LOG_ROWS):
                    self._log(board, sum(unlogged) / len(unlogged), validation or {})
                    unlogged.clear()
                if self._done >= 1 or time.monotonic() - saved >= self._options.checkpoint_seconds:
                    self._checkpoint()
                    saved = time.monotonic()
        finally:
            if board:
                board.close()
        if leads:
            report(Status("Evaluating", 1))
            self._finish()
        return self.model

    @property
    def _done(self) -> float:
        if self._total_steps:
            return self.progress.step / self._total_steps
        return self.progress.seconds / self._options.seconds

    def _take_steps(self) -> list[float]:
        progress, losses = self.progress, list[Tensor]()
        first, blind = progress.step, BLIND_STEPS.get(self.model.network.box.device.type, 1)
        while len(losses) < blind and self._done < 1:
            losses.append(self._optimiser.step(self._batches.draw(progress.step), self._done))
            progress.step += 1
        values = self._processes.mean(torch.stack(losses)).cpu()
        if not values.isfinite().all():
            raise self._divergence(first + int(values.isfinite().byte().argmin()))
        return values.tolist()

    def _divergence(self, step: int) -> SmartError:
        if all(part.isfinite().all() for part in self._batches.draw(step)):
            cause = "the network overflowed; try a lower learning_rate, or precision=float32"
        else:
            names = ", ".join(sorted({case.name for case in self._batches.cases_at(step)}))
            cause = f"one of {names} holds values that are not finite"
        checkpoint = self._run.checkpoint
        kept = f". The last good state is kept in {checkpoint}" if checkpoint.exists() else ""
        return SmartError(f"the loss is not finite at step {step + 1}: {cause}{kept}")

    def _validate_if_due(self) -> dict[str, float] | None:
        progress, started = self.progress, time.monotonic()
        due = min(int(self._done * VALIDATIONS), VALIDATIONS)
        affordable = self._validation_seconds <= VALIDATION_SHARE * progress.seconds
        if "validation" not in self._splits or due <= progress.validations:
            return None
        if not (self._total_steps or affordable or self._done >= 1):
            return None
        cases = self._splits["validation"][:MOST_VALIDATION_CASES]
        errors = summarise([score(self.model, case.leading(POINTS)) for case in cases], {})
        error = errors["cp"] + min(errors.get("velocity", 0), 1) + DRAG_SAY * errors["cd"]
        if error < (progress.best_error or torch.inf):
            progress.best_error, progress.best_step = error, progress.step
            self._best = {k: v.clone() for k, v in self.model.network.state_dict().items()}
        progress.validations = due
        self._validation_seconds += time.monotonic() - started
        return errors

    def _log(self, board: SummaryWriter, loss: float, validation: dict[str, float]) -> None:
        progress = self.progress
        row = {"learning_rate": self._optimiser.rate_at(min(self._done, 1)), "loss": loss}
        row |= {f"validation_{name}": value for name, value in validation.items()}
        for name, value in row.items():
            board.add_scalar(name, value, progress.step)
        epoch = progress.step / self._batches.steps_per_epoch
        when = {"step": progress.step, "epoch": epoch, "seconds": progress.seconds}
        progress.history.append(when | row)

    def _checkpoint(self) -> None:
        weights, state = self.model.network.state_dict(), self._optimiser.state()
        if not all(tensor.isfinite().all() for tensor in (*weights.values(), *state.values())):
            raise self._divergence(self.progress.step - 1)
        self._run.save(self.progress, network=weights, optimiser=state, best=self._best)

    def _finish(self) -> None:
        model, splits = self.model, self._splits
        if self._best:
            model.network.load_state_dict(self._best)
        held_out: dict[str, list[Score]] = {
            name: [score(model, case.leading(POINTS)) for case in splits[name]]
            for name in ("validation", "test")
            if name in splits
        }
        fine = [each for each in held_out.get("test", ()) if each.is_fine]
        if 0 < len(fine) < len(held_out.get("test", ())):
            held_out["test, standard resolution"] = fine
        # From the validation cases, unless there are only test cases.
        model.margins = next(map(fit_margins, held_out.values()), {})
        model.errors = {name: summarise(each, model.margins) for name, each in held_out.items()}
        earlier = self._base.training if self._base else {}
        solvers = {*earlier.get("solvers", ()), *(c.source["solver"] for c in splits["train"])}
        model.training = {
            "recipe": {k: v for k, v in asdict(self._recipe).items() if k != "model"},
            "steps": self.progress.step,
            "chosen_step": self.progress.best_step or self.progress.step,
            "seed": self._options.seed,
            "solvers": sorted(solvers),
            "cases": {name: [case.name for case in cases] for name, cases in splits.items()},
            "earlier_cases": self._base.seen_cases if self._base else [],
        }
        model.save(self._run.model)
