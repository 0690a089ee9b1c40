"""Sparing a model the work on padding."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import Named, State

if TYPE_CHECKING:
    from graphwright._passes.padding.skipping import PaddingReport


class Padding(State):
    def skip_padding(
        self,
        mask: Named = "attention_mask",
        *,
        exact: bool = False,
        verify: bool | None = None,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
    ) -> PaddingReport:
        """Runs what works on each token alone on the real tokens only. Padded positions give zeros.

        What a padded token can influence stays padded; if that is all, it raises and names the
        node. `verify`, `feeds` and `sizes` are as in `optimize`.

        Args:
            mask: The input of [batch, sequence] that is 0 at padded positions.
            exact: Outputs keep their values at padded positions too.
        """
        from graphwright._passes.padding.skipping import skip_padding

        check = check_of(self, verify, feeds, sizes)
        return skip_padding(self._settled(), self._value_of(mask), exact, check)
