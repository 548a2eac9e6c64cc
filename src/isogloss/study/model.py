"""A model: fitted systems, their calibration and fusion, and the rule that turns scores into answers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.modelfile import State, read_model, write_model
from isogloss.runtime.version import __version__
from isogloss.study.evidence import can_trace, fused_evidence
from isogloss.study.fusion import Fusion
from isogloss.study.novelty import Novelty
from isogloss.study.policy import Decisions, Policy
from isogloss.study.scoring import RawScores
from isogloss.study.stopping import Stopping
from isogloss.systems.protocol import System
from isogloss.systems.spec import Recipe

_KIND = "classifier"


@dataclass(frozen=True, eq=False)
class Model:
    """`systems` are named by their `SPEC`, and all score `classes` in this order.

    `base_rates` are the priors when the user names neither priors nor the classes in question. `heard` holds digests
    of the speakers and recordings that the model was trained on, so that a test on them can be recognised. `alone`
    holds each system's own calibration, where there are several.
    """

    label: str
    classes: Sequence[str]
    systems: Mapping[str, System]
    fusion: Fusion
    novelty: Novelty
    stopping: Stopping = field(default_factory=Stopping)
    policy: Policy = field(default_factory=Policy)
    base_rates: Mapping[str, float] = field(default_factory=dict)
    heard: Sequence[str] = ()
    alone: Sequence[Fusion] = ()

    def asking(self, policy: Policy) -> "Model":
        """This model with whichever parts of `policy` are given. Unknown classes are refused at once."""
        own = self.policy
        merged = Policy(policy.among or own.among, policy.priors or own.priors, policy.costs or own.costs)
        merged.check(self.classes)
        return replace(self, policy=merged)

    def decide(self, raw: RawScores) -> tuple[np.ndarray, Decisions]:
        """Calibrated log-likelihoods, rows × classes, and the answers that follow."""
        log_likelihoods = self.fusion(raw)
        policy = (
            self.policy if self.policy.among or self.policy.priors else replace(self.policy, priors=self.base_rates)
        )
        return log_likelihoods, policy.decide(self.classes, log_likelihoods, self.novelty(raw, self.usual_scores(raw)))

    def usual_scores(self, raw: RawScores) -> np.ndarray:
        """Calibrated scores with the base rates, for all classes, whatever the user asks."""
        return np.asarray(self.fusion(raw) + np.log([self.base_rates.get(name, 1.0) for name in self.classes]))

    def system_alone(self, index: int) -> "Model":
        """One of several systems with its own calibration, to decide on that system's scores."""
        return replace(self, fusion=self.alone[index], novelty=Novelty())

    def require_evidence(self) -> None:
        if not can_trace(self.systems.values()):
            raise IsoglossError(
                "This model cannot say when it heard its evidence: train one with the system embedding or gmm-ml."
            )

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        self.require_evidence()
        return fused_evidence(self.systems.values(), self.fusion, excerpt)

    def state(self) -> State:
        return {
            "isogloss": __version__,
            "label": self.label,
            "classes": list(self.classes),
            "systems": [
                {"spec": spec, "recipe": asdict(Recipe.of(system)), "state": system.state()}
                for spec, system in self.systems.items()
            ],
            "fusion": asdict(self.fusion),
            "novelty": asdict(self.novelty),
            "stopping": asdict(self.stopping),
            "policy": asdict(self.policy),
            "base_rates": dict(self.base_rates),
            "heard": list(self.heard),
            "alone": list(map(asdict, self.alone)),
        }

    @classmethod
    def restore(cls, state: State) -> "Model":
        systems = {}
        for entry in state["systems"]:
            systems[entry["spec"]] = Recipe(**entry["recipe"]).make()
            systems[entry["spec"]].restore(entry["state"])
        return cls(
            label=state["label"],
            classes=state["classes"],
            systems=systems,
            fusion=Fusion(**state["fusion"]),
            novelty=Novelty(**state["novelty"]),
            stopping=Stopping(**state["stopping"]),
            policy=Policy(**state["policy"]),
            base_rates=state["base_rates"],
            heard=state["heard"],
            alone=[Fusion(**fusion) for fusion in state["alone"]],
        )

    def save(self, path: PathLike) -> None:
        write_model(path, _KIND, self.state())

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        return read_model(path, _KIND, cls.restore)
