"""The commands as Python functions. Each takes its command's options, with underscores for hyphens."""

from dataclasses import fields
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from phenotree.core.errors import InputError, OutputError
from phenotree.core.saving import save
from phenotree.report.folder import check_folder, write_folder
from phenotree.report.page import Page
from phenotree.studies.options import (
    CheckedOptions,
    CompareOptions,
    ExperimentOptions,
    FetchOptions,
    InferOptions,
    InputOptions,
    KeyOptions,
    PictureOptions,
    ResemblanceOptions,
    RunOptions,
    SeparabilityOptions,
    SimulateOptions,
    SweepOptions,
)
from phenotree.studies.result import reproducibly

if TYPE_CHECKING:
    from phenotree.studies.check import CheckResult
    from phenotree.studies.compare import PairResult, SetResult
    from phenotree.studies.embed import EmbedResult
    from phenotree.studies.experiment import ExperimentResult
    from phenotree.studies.fetch import FetchResult
    from phenotree.studies.infer import InferResult
    from phenotree.studies.key import KeyResult
    from phenotree.studies.resemblance import ResemblanceResult
    from phenotree.studies.separability import SeparabilityResult
    from phenotree.studies.simulate import SimulateResult
    from phenotree.studies.sweep import SweepResult

Out = str | PathLike[str] | None
Options = TypeVar("Options", bound=CheckedOptions)


def page_of(result: Any) -> Page:
    """Each study's page is made by the module of the same name."""
    study = type(result).__module__.rpartition(".")[2]
    page: Page = import_module(f"phenotree.report.pages.{study}").page(result)
    return page


def _files_read(sources: tuple[Any, ...], options: RunOptions) -> list[Path]:
    given = [*sources, *(getattr(options, one.name) for one in fields(options))]
    values = [value for item in given for value in (item if isinstance(item, list) else [item])]
    return [Path(value) for value in values if isinstance(value, str | PathLike) and len(str(value)) < 4000]


def run_study(name: str, sources: tuple[Any, ...], options: RunOptions, out: Out) -> Any:
    """Run a study and, if ``out`` names a folder, save its report there."""
    inputs = _files_read(sources, options)
    if out is not None:
        check_folder(Path(out), inputs)
    study = getattr(import_module(f"phenotree.studies.{name}"), name)
    with reproducibly(options):
        result = study(*sources, options)
    if out is not None:
        write_folder(Path(out), result, page_of(result), inputs)
    return result


def _options(kind: type[Options], given: dict[str, Any]) -> Options:
    known = [one.name for one in fields(kind)]
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"There is no option {unknown[0]!r}. The options are: {', '.join(sorted(known))}.")
    return kind(**given)


def infer(source: Any, *, out: Out = None, **options: Any) -> "InferResult":
    """Build a tree of groups, measure its support, and score it against any references.

    Args:
        source: The path of an image folder, table, landmark file, alignment or matrix; or a pandas or
            Polars data frame, ``Specimens`` or a ``DistanceMatrix``.
        out: A folder for ``tree.nwk``, ``distances.csv``, ``results.json``, ``report.html`` and the
            figures. Without it nothing is written.
        **options: Those of ``phenotree infer``, such as ``group``, ``sex``, ``traits``, ``distance``,
            ``method``, ``bootstrap`` and ``reference`` (a path, ``Tree`` or ``DistanceMatrix``, or a list).

    Returns:
        A result with ``tree``, ``distances``, ``support``, ``references`` and ``notes``, which name
        everything that was left out or mended.
    """
    result: InferResult = run_study("infer", (source,), _options(InferOptions, options), out)
    return result


def demo(*, out: Out = None, **options: Any) -> "InferResult":
    """Run ``infer`` on a simulated study and score it against the true tree. Options: ``seed``, ``jobs``."""
    result: InferResult = run_study("demo", (), _options(RunOptions, options), out)
    return result


def compare(a: Any, b: Any = None, *, out: Out = None, **options: Any) -> "PairResult | SetResult":
    """Compare two trees or matrices against chance, one tree with a set, or all pairs of one set.

    Each side is a path, a ``Tree``, a list of trees or a ``DistanceMatrix``.
    """
    result: PairResult | SetResult = run_study("compare", (a, b), _options(CompareOptions, options), out)
    return result


def check(source: Any, *, out: Out = None, **options: Any) -> "CheckResult":
    """Audit an input. The result's ``questions`` are what would stop another command."""
    result: CheckResult = run_study("check", (source,), _options(InputOptions, options), out)
    return result


def key(source: Any, *, out: Out = None, **options: Any) -> "KeyResult":
    """Grow a decision-tree key on a table. The option ``--class`` is spelt ``class_``."""
    result: KeyResult = run_study("key", (source,), _options(KeyOptions, options), out)
    return result


def separability(source: Any, *, out: Out = None, **options: Any) -> "SeparabilityResult":
    """Measure by cross-validation how well the groups can be told apart. No model or prediction is kept."""
    result: SeparabilityResult = run_study("separability", (source,), _options(SeparabilityOptions, options), out)
    return result


def sweep(source: Any, *, out: Out = None, **options: Any) -> "SweepResult":
    """Score every combination of ``encoder``, ``distance`` and ``method`` against each ``reference``."""
    result: SweepResult = run_study("sweep", (source,), _options(SweepOptions, options), out)
    return result


def embed(folder: str | PathLike[str], *, out: Out = None, **options: Any) -> "EmbedResult":
    """Turn each picture of a folder into a vector. ``out`` names a CSV file that ``infer`` reads."""
    from phenotree.formats.embeddings import embeddings_as_csv, is_embeddings_file

    if out is not None and Path(out).exists() and not (Path(out).is_file() and is_embeddings_file(Path(out))):
        raise OutputError(f"{out} is not a table from an earlier embed and would be overwritten. Choose another --out.")
    result: EmbedResult = run_study("embed", (folder,), _options(PictureOptions, options), None)
    if out is not None:
        save(Path(out), embeddings_as_csv(result.specimens, result.encoder, result.faces))
    return result


def fetch(manifest: str | PathLike[str], *, out: str | PathLike[str], **options: Any) -> "FetchResult":
    """Download your own list of pictures into ``out``, one subfolder a group. Running it again resumes."""
    from phenotree.studies.fetch import fetch as run

    return run(Path(manifest), Path(out), _options(FetchOptions, options))


def simulate(*, out: Out = None, **options: Any) -> "SimulateResult":
    """Draw a random ``tree``, and evolve an ``alignment`` and ``specimens`` along it."""
    result: SimulateResult = run_study("simulate", (), _options(SimulateOptions, options), out)
    return result


def experiment(*, out: Out = None, **options: Any) -> "ExperimentResult":
    """Measure the accuracy, time and balance of builders on simulated DNA, by tree shape and size."""
    result: ExperimentResult = run_study("experiment", (), _options(ExperimentOptions, options), out)
    return result


def evaluate_resemblance(source: Any, *, out: Out = None, **options: Any) -> "ResemblanceResult":
    """Study how offspring resemble their parents, in a table of families or a KinFaceW folder.

    The result holds statistics of the study, and no score for any pair: it is not a test of parentage.
    """
    result: ResemblanceResult = run_study("resemblance", (source,), _options(ResemblanceOptions, options), out)
    return result
