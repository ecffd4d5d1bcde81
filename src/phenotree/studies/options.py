"""Every option, written once. The command line and the Python functions both read these classes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from phenotree.builders.table import BUILDERS
from phenotree.comparison.table import METRICS
from phenotree.core.errors import InputError
from phenotree.distances.table import DISTANCES, MODELS
from phenotree.groups.table import CLASSIFIERS
from phenotree.resemblance.table import KIN_METHODS
from phenotree.vision.table import DEFAULT_ENCODER, ENCODERS, PRESETS

if TYPE_CHECKING:
    MethodName = str
    DistanceName = str
    MetricName = str
    EncoderName = str
    ModelName = str
    PresetName = str
    KinMethodName = str
    Source = Any
else:
    MethodName, DistanceName = Literal[tuple(BUILDERS)], Literal[tuple(DISTANCES | MODELS)]
    MetricName, EncoderName = Literal[tuple(METRICS)], Literal[tuple(ENCODERS)]
    ModelName, PresetName = Literal[tuple(CLASSIFIERS)], Literal[tuple(PRESETS)]
    KinMethodName = Literal[tuple(KIN_METHODS)]
    Source = str  # a path on the command line; in Python also a value such as a data frame


@dataclass(kw_only=True)
class CheckedOptions:
    def __post_init__(self) -> None:
        for field in fields(self):
            value, flag = getattr(self, field.name), "--" + field.name.replace("_", "-")
            kinds = get_args(field.type) if get_origin(field.type) not in (Literal, Sequence) else ()
            if get_origin(field.type) is Sequence:
                value = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
                setattr(self, field.name, [os.fspath(one) if isinstance(one, os.PathLike) else one for one in value])
            elif isinstance(value, int | float) and not value >= 0:
                raise InputError(f"{flag} is {value}; give 0 or more.")
            for kind in (field.type, *kinds):
                if (
                    get_origin(kind) is Literal
                    and str not in kinds
                    and value is not None
                    and value not in get_args(kind)
                ):
                    raise InputError(f"{flag} cannot be {value!r}. Choose from: {', '.join(map(str, get_args(kind)))}.")


@dataclass(kw_only=True)
class RunOptions(CheckedOptions):
    seed: int = 0
    """The seed of all random draws."""
    jobs: int | None = None
    """Threads to use; every core by default. Results do not depend on it."""


@dataclass(kw_only=True)
class LabelOptions(RunOptions):
    rename: Sequence[Source] = ()
    """Renames groups and reference tips: a table of old and new labels, or REGEX=REPLACEMENT. Repeatable."""


@dataclass(kw_only=True)
class PictureOptions(RunOptions):
    encoder: Sequence[EncoderName | str] = ()
    """The network that turns a picture into traits, or the path of an ONNX file. By default dinov2-small."""
    faces: bool = False
    """Use only the aligned main face of each picture. Needs the extra 'faces'."""
    views: Literal[1, 2, 4, 8] = 1
    """Average over mirror images (2), half turns (4) and quarter turns (8), so that mounting is no trait."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where encoders run. By default on a GPU if ONNX Runtime has one."""
    preset: PresetName | None = None
    """The preprocessing that an ONNX file expects. By default imagenet."""
    input_size: int | None = None
    """The side of an ONNX file's input, if the file leaves it open."""
    mean: str | None = None
    """What to subtract from pixels of 0 to 255 for an ONNX file: one number, or red,green,blue."""
    std: str | None = None
    """What to divide them by after that."""
    channels: Literal["rgb", "bgr"] | None = None
    """The order in which an ONNX file takes colours."""
    keep_duplicates: bool = False
    """Count repeated specimens and pictures every time."""

    def encoders(self, otherwise: Sequence[str] = (DEFAULT_ENCODER,)) -> list[str]:
        return comma_separated(self.encoder) or list(otherwise)


@dataclass(kw_only=True)
class InputOptions(PictureOptions, LabelOptions):
    group: str | None = None
    """The column that names each specimen's group. Found by its name if there is no doubt."""
    sex: str | None = None
    """The column of sexes to adjust for, or 'none'. A column called sex is used by default."""
    traits: Sequence[str] = ()
    """Columns to use: names, ranges such as GOL:AVR and ratios such as XCB/GOL, parted by commas."""
    covariate: Sequence[str] = ()
    """Columns to adjust for, such as age or body length."""
    remove_size: bool = False
    """Compare shape alone, as log-shape ratios."""
    metadata: Source | None = None
    """A second table to join, on whichever column matches the specimens or the groups."""
    on: str | None = None
    """The column of --metadata to join on, or COLUMN=METADATA_COLUMN."""
    where: Sequence[str] = ()
    """Keeps the rows that meet a condition, such as 'Sex = M' or 'age >= 18'. Repeatable."""
    exclude: Sequence[str] = ()
    """Identifiers of specimens, or names of groups, to leave out."""
    min_specimens: int = 1
    """Leave out groups with fewer specimens than this."""
    missing: Sequence[str] = ()
    """What else means a missing value: CODE for all traits, or TRAIT=CODE."""
    real_values: Sequence[str] = ()
    """Traits whose zeros, and values such as -99, are measurements; or 'all'."""
    slips: Literal["ask", "mend", "drop", "keep"] = "ask"
    """What to do with values that are out tenfold. By default clear slips are mended and others stop the run."""
    outliers: Literal["ask", "drop", "keep"] = "ask"
    """What to do with outliers. By default they are named, and one that would shift its group stops the run."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where a table leaves it in doubt."""
    sheet: str | None = None
    """The sheet of a workbook."""
    points: str | None = None
    """The landmarks to use, counted from 1, such as 1-9,15-28."""
    sliders: Source | None = None
    """A table of semilandmarks (before, slide, after), counted after --points.

    By default the curves of a TPS file slide.
    """
    images: str | None = None
    """The column of a table that holds paths of pictures, relative to the table."""


@dataclass(kw_only=True)
class ScoreOptions(RunOptions):
    permutations: int | None = None
    """Shuffles of the labels behind each chance level: 999 up to 200 tips, and fewer above."""


@dataclass(kw_only=True)
class InferOptions(ScoreOptions, InputOptions):
    reference: Sequence[Source] = ()
    """A tree or distance matrix to score the result against. Repeatable."""
    distance: DistanceName | str | None = None
    """By default mahalanobis-root, or zscore where there is one row a group; for DNA, tn93."""
    method: MethodName = "nj"
    """How the tree is built."""
    refine: bool = False
    """Polish the tree by balanced minimum evolution."""
    gamma: float | None = None
    """For DNA, the shape of gamma-distributed rates across sites."""
    deletion: Literal["pairwise", "complete"] = "pairwise"
    """For DNA, whether a site with a gap is skipped for each pair or for all."""
    epochs: int | None = None
    """The most epochs for each split of a neural builder."""
    tolerance: float | None = None
    """Stop training a split once its RMS error changes by no more than this share."""
    ways: int = 2
    """The most branches into which komphy may split a group."""
    lengths: Literal["fitted", "neurons"] | None = None
    """The branch lengths of komphy and sota. By default fitted, up to 5,000 tips."""
    outgroup: Sequence[str] = ()
    """The group or groups on which to root. By default the tree is rooted at its midpoint."""
    bootstrap: int | None = None
    """Replicates of each kind: 1,000 up to 200 groups, and fewer above. 0 turns support off."""
    heritability: float = 1.0
    """The heritability assumed for Fst. At 1, Fst is a minimum."""
    coordinates: Source | None = None
    """A table of groups with latitude and longitude, for a geography baseline. Such columns in the input also serve."""
    no_thumbnails: bool = False
    """Show no pictures in the report. Faces are never shown."""


@dataclass(kw_only=True)
class SweepOptions(ScoreOptions, InputOptions):
    reference: Sequence[Source] = ()
    """A tree or distance matrix to score each recipe against. Repeatable."""
    distance: Sequence[DistanceName | str] = ()
    """The distances to try. By default all that the input allows."""
    method: Sequence[MethodName | str] = ()
    """The builders to try. By default nj, bionj, bme, upgma and ward."""


@dataclass(kw_only=True)
class FetchOptions(CheckedOptions):
    group: str | None = None
    """The column that names the groups. By default group or species."""
    per_group: int | None = None
    """The most pictures for each group."""
    max_megabytes: float = 50
    """The largest file to accept."""
    allow_host: Sequence[str] = ()
    """A host that may have a private or loopback address. Repeatable."""
    allow_private: bool = False
    """Permit private and loopback addresses for every host."""
    jobs: int | None = None
    """Downloads at a time: 8 by default, and never more than 2 from one host."""


@dataclass(kw_only=True)
class CompareOptions(ScoreOptions, LabelOptions):
    metric: Sequence[MetricName] = ()
    """The metrics to compute. By default all for two trees, and tree_distance for a set."""
    control: Source | None = None
    """A third matrix or tree to hold constant, for a partial Mantel test."""
    consensus: Literal["majority", "strict"] = "majority"
    """The consensus of a set of trees."""
    burn_in: float = 0
    """Trees to skip at the start of a set: a count, or a share below 1."""


@dataclass(kw_only=True)
class KeyOptions(InputOptions):
    class_: str | None = None
    """The column that the key leads to. By default the groups themselves."""
    level: Literal["means", "specimens"] | None = None
    """What the key is grown on: group means, unless --class is given without --group."""
    criterion: Literal["entropy", "gini"] = "entropy"
    """The impurity that each split lowers."""
    ratios: bool = False
    """Also try the ratio of every pair of traits."""
    max_depth: int | None = None
    """The most questions on the way to a leaf."""
    min_leaf: int = 1
    """The fewest rows in a leaf."""
    optimal: bool = False
    """Search for the key with the fewest leaves."""
    time_limit: float = 30
    """Seconds for that search."""
    bootstrap: int | None = None
    """Resamples behind how often each trait comes first: 1,000, and fewer for large tables."""


@dataclass(kw_only=True)
class SeparabilityOptions(InputOptions):
    model: ModelName = "lda"
    """The classifier."""
    subject: str | None = None
    """The column that names individuals, where one has several rows or pictures."""
    folds: int = 5
    """Folds of the cross-validation. As many as there are subjects gives leave-one-out."""
    repeats: int | None = None
    """How often it is repeated: 5 times, or once for cnn."""
    test_share: float | None = None
    """Hold out this share once a repeat, in place of folds. The published recipe is 0.33."""
    epochs: int = 50
    """The most epochs for cnn, which stops once it has learned the training pictures."""
    neighbours: int = 3
    """The k of knn."""
    priors: Literal["proportional", "equal"] = "proportional"
    """Whether lda and logistic favour the larger groups."""


@dataclass(kw_only=True)
class SimulateOptions(RunOptions):
    tips: int = 32
    """The number of tips."""
    shape: Literal["birth-death", "uniform"] = "birth-death"
    """How the tree is drawn."""
    death: float = 0.5
    """The death rate, for a birth rate of 1."""
    height: float = 0.25
    """From root to tip, in substitutions per site. Uniform trees have branches of 0.02 to 0.22 times this."""
    clock: Literal["strict", "relaxed"] = "strict"
    """A relaxed clock gives each branch its own log-normal rate."""
    sites: int = 1000
    """Sites of DNA; 0 for none."""
    model: str = "k80"
    """jc69, k80, f81, f84 or tn93."""
    kappa: float = 4
    """How much faster transitions are. Under tn93 those between C and T are twice as fast again."""
    frequencies: str | None = None
    """Of A,C,G,T, for f81, f84 and tn93. By default 0.3,0.2,0.15,0.35."""
    gamma: float | None = None
    """The shape of gamma-distributed rates across sites."""
    traits: int = 20
    """Continuous traits; 0 for none."""
    specimens: int = 10
    """Specimens of each tip."""
    divergence: float = 2
    """The variance that a trait gains from root to tip, over its variance within a tip."""
    correlation: float = 0.5
    """The correlation between traits."""
    convergent: int = 0
    """How many tips converge on one form."""
    convergence: float = 0.8
    """The share of the way that they go."""


@dataclass(kw_only=True)
class ExperimentOptions(RunOptions):
    tips: Sequence[str] = ()
    """Sizes of tree. By default 32,128."""
    shape: Sequence[str] = ()
    """Among birth-death, relaxed and uniform. By default all."""
    method: Sequence[MethodName | str] = ()
    """By default komphy, komphy-outgroup, sota, nj and bme."""
    distance: str = "k80"
    """The distance that all of them use."""
    sites: int = 1000
    """Sites in each alignment."""
    replicates: int = 20
    """Alignments for each shape and size."""


@dataclass(kw_only=True)
class ResemblanceOptions(PictureOptions):
    method: KinMethodName = "fused"
    """How pairs are scored. The last three are the paper's, and need the extra 'train'."""
    aligned: bool = False
    """Take the pictures as they are. By default large ones that show faces are aligned."""
    weights: Source | None = None
    """A square grid of weights for the regions of the face. By default they are estimated."""
    folds: int = 5
    """Folds, for a table of families."""
    epochs: int = 20
    """Epochs of the gated autoencoder."""


def comma_separated(values: Sequence[str], whole: Sequence[str] = ()) -> list[str]:
    """Split each value at its commas, unless it is one of the ``whole`` names."""
    texts = map(str, values)
    return [part.strip() for text in texts for part in ([text] if text in whole else text.split(",")) if part.strip()]
