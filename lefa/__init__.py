"""Multi-dimensional classification: predict several categorical targets at once.

Names load on first use, so reading a file or computing a metric never imports torch.
"""

from importlib import import_module
from typing import Any

# Each public name, under the module that defines it.
_MODULES = {
    "auto.classifier": ["AutoMDCClassifier"],
    "auto.explain": ["feature_importance"],
    "base.estimator": ["MDCClassifier"],
    "features.preparer": ["FeaturePreparer"],
    "metrics.scores": [
        "example_accuracy",
        "hamming_accuracy",
        "make_mdc_scorer",
        "mean_macro_f1",
        "sub_example_accuracy",
        "target_report",
    ],
    "metrics.ordinal": ["mean_absolute_error", "quadratic_kappa"],
    "base.splits": ["MDCStratifiedKFold"],
    "core.style": ["use_plot_style"],
    "data.dataset": ["Dataset"],
    "data.datasets": ["fetch_datasets", "load_dataset"],
    "store.archive": ["load", "save"],
    "data.table": ["read_table"],
    "evaluation.compare": ["compare"],
    "reporting.command": ["notebook_path"],
    "reporting.predict": ["predict_file"],
    "reporting.report": ["make_report"],
    "ial.correlation": ["correlation_index"],
    "ial.itid": ["ITIDClassifier"],
    "ial.orderings": ["FeatureOrdering"],
    "embedding.augment": ["LEFAAugmenter"],
    "classic.c2ae": ["C2AEClassifier"],
    "embedding.c2an": ["C2AN"],
    "classic.chain_search": ["ClassifierChain"],
    "classic.chains": ["EnsembleChains"],
    "classic.cplst": ["CPLSTClassifier"],
    "classic.dcom": ["DCOMClassifier"],
    "classic.kram": ["KRAMClassifier"],
    "embedding.lefa": ["LEFAClassifier"],
    "classic.majority": ["MajorityClassifier"],
    "embedding.neighbors": ["KNNLabelEstimator"],
    "classic.powerset": ["LabelPowerset"],
    "classic.relevance": ["BinaryRelevance"],
    "classic.superclass": ["SuperClassClassifier"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}

__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'lefa' has no attribute {name!r}")
    return getattr(import_module(f"lefa.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
