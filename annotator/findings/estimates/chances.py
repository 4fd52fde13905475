"""Each document's chance of being both sampled and coded.

Gold that was there before the draw is independent of it, and so counts for its own documents, with the
chance 1. Gold that was picked by hand afterwards cannot: its like in the sample stand for it already, and
it would be counted twice. It has the chance 0 here, and only limits what an estimate can be.
"""

import numpy as np

from annotator.findings.estimates.evidence import EARLIER, SAMPLED, Evidence, Flags, Floats, Indices


def used(evidence: Evidence) -> Flags:
    """The documents whose gold enters an estimate."""
    return evidence.coded & np.isin(evidence.roles, (SAMPLED, EARLIER))


def chances_of(evidence: Evidence) -> Floats:
    """Within a stratum, the coded part of the sample stands for the part that is not coded yet."""
    strata, certain = evidence.strata, evidence.roles == EARLIER
    sizes = np.bincount(strata, ~certain)
    coded = np.bincount(strata, (evidence.roles == SAMPLED) & evidence.coded)
    return np.where(certain, 1.0, (coded / sizes.clip(1))[strata])


def within_group(chances: Floats, is_used: Flags) -> tuple[Floats, float]:
    """The chances given how many of the group were drawn, and the share of it that none stands for.

    Documents with about the same chance form a class, whose drawn ones are made to weigh as much as the
    class. Otherwise a group that happened to get mostly favoured documents would look like them.
    """
    uncertain = (chances > 0) & (chances < 1)
    if not (drawn := is_used[uncertain]).any():
        return chances, 0.0
    own = chances[uncertain]
    classes: Indices = np.log2(own / own.min()).round().astype(np.intp)
    sizes, weights = np.bincount(classes), np.bincount(classes, drawn / own)
    factors = np.where(weights > 0, weights / sizes.clip(1), 1)
    adjusted = chances.copy()
    adjusted[uncertain] = (own * factors[classes]).round(12).clip(max=1)
    return adjusted, float(sizes[weights == 0].sum() / len(chances))
