"""What a site's listings have shown of its cap, and of the worth of its counts.

Nothing is taken on trust for longer than it agrees with the answers. A stated total is used until
a listing or the records held contradict it. A listing as long as the longest may have been cut,
unless the site has shown that it would have said so.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from hwcrawl.proof.facts import Fact, ScopeListing, SiteLimits
from hwcrawl.query import ESTIMATE_ERROR, Answer, Interface, Precision
from hwcrawl.strategies.listing import Listing

_LEAP = 1.3
"""A listing must be this much longer than any before to suggest that the cap is higher still."""


class Limits:
    def __init__(self, interface: Interface) -> None:
        self.page_size = self._known_page_size = max(1, interface.page_size)
        self.longest = 0
        """The most distinct rows that one query has listed."""
        self.largest_total = interface.largest_total
        self.has_totals = False
        self.exact = True
        """Whether stated totals below `ceiling` have agreed with everything else."""
        self.is_confirmed = False
        """Whether a total has been seen to equal the length of a listing of several pages."""
        self.ceiling = math.inf
        """The number at which the site stops counting, once a query is known to match more."""
        self._announces = False
        """Whether the site says so when it cuts a listing."""
        self._told = interface.cap or 0
        self._cut_at = 0
        """The longest listing that is known to have been cut."""
        self._short_at = 0
        """The longest listing that ended short of its stated total."""
        self._promoted = 0
        self._steady_rows = math.inf
        """How many rows can be paged through safely, on a site whose rows move between pages."""
        self._least_overflow = math.inf
        """The smallest count of a query that overflowed. The cap is below it."""
        self._last_leap = self._overflows_since_leap = 0

    def learn(self, answer: Answer, listing: Listing) -> None:
        self.page_size = max(self.page_size, len(answer.records))
        self._told = max(self._told, answer.cap or 0)
        self.has_totals |= listing.total is not None
        self.largest_total = max(self.largest_total, listing.stated or 0)
        self.longest = max(self.longest, len(listing))
        if self.longest > _LEAP * self._last_leap:  # A few more rows are no cause for new hope.
            self._last_leap, self._overflows_since_leap = self.longest, 0
        if answer.overflow:
            self._announces = True
            self._overflows_since_leap += 1
            self._least_overflow = min(self._least_overflow, self.count(listing) or math.inf)
        if not listing.steady and listing.stated is None:
            pages = max(1, math.ceil(listing.size / self.page_size) - 1)
            self._steady_rows = min(self._steady_rows, pages * self.page_size)
        if listing.ended:
            self._learn_from_end(listing)

    def _learn_from_end(self, listing: Listing) -> None:
        is_right_total = listing.stated == listing.size < self.largest_total
        self.is_confirmed |= listing.pages > 1 and is_right_total
        if listing.steady:
            self._promoted = max(self._promoted, len(listing.promoted))
        if listing.admits_cut:
            self.note_cut(listing)
        elif (listing.stated or 0) > listing.size and listing.steady:
            self._short_at = max(self._short_at, listing.size)

    def note_cut(self, listing: Listing) -> None:
        self._cut_at = max(self._cut_at, listing.size)

    def compare_total(self, whole: Listing) -> None:
        """Note whether a listing that is known to be whole had the total that it should."""
        is_right = whole.stated == len(whole)
        self.exact &= is_right
        self.is_confirmed |= is_right

    def distrust_totals(self) -> None:
        """Note that a stated total was wrong, so that none is used as a count again."""
        self.exact = False

    def note_exceeded(self, total: int) -> None:
        """Note that a query has more matches than its stated `total`."""
        if total >= self.largest_total:
            self.ceiling = min(self.ceiling, total)
        else:
            self.distrust_totals()

    @property
    def cap(self) -> int | None:
        """The most matches that one query lists, if the site has told it or shown it."""
        if self._told:
            return self._told
        found = max(self._cut_at, self._short_at if self.exact else 0)
        is_unrefuted = found >= self.longest > 0
        return max(1, found - self._promoted) if is_unrefuted else None

    @property
    def room(self) -> float:
        """How many matches a query should be able to list. Optimistic while the cap is unknown."""
        room = self.cap or math.inf
        if self._announces and not self.cap:
            # Aim at three times the longest listing, and lower after each overflow.
            known = max(self.longest, self.page_size)
            hoped = known * (1 + 4 / (2 + self._overflows_since_leap))
            room = min(hoped, (known + self._least_overflow) / 2, self._least_overflow - 1)
        return max(1, min(room, self._steady_rows))

    def is_steady(self, listing: Listing) -> bool:
        """Whether its pages lost no row. A blank last page counts as a loss where others did."""
        site_loses_rows = self._steady_rows < math.inf
        return listing.steady and not (listing.ends_blank and site_loses_rows)

    @property
    def warns(self) -> bool:
        """Whether a query's first page tells if it overflows."""
        return self._announces or self.has_totals

    @property
    def has_counts(self) -> bool:
        return self.exact and self.largest_total > 0

    @property
    def counts_overflows(self) -> bool:
        """Whether a query too large to list has a count all the same, as far as has been seen."""
        is_capped = self._announces or self.cap is not None
        return self.has_counts and (self.largest_total > self.longest or not is_capped)

    def count(self, listing: Listing) -> int | None:
        """The number of matches, if the site stated it and can be believed."""
        stated = listing.stated
        if stated is None or not self.exact or stated >= self.ceiling:
            return None
        return None if self._may_be_the_cap(stated) else stated

    def firm_count(self, listing: Listing) -> int | None:
        """`count`, unless it is the largest, which may be where the site stops counting."""
        count = self.count(listing)
        return count if count != self.largest_total else None

    def estimate(self, listing: Listing) -> int | None:
        """The number of matches or thereabouts, where the site gave more than a lower bound."""
        total = listing.total
        if total is None or total.precision is Precision.AT_LEAST or total.number >= self.ceiling:
            return None
        return None if self._may_be_the_cap(total.number) else total.number

    def _may_be_the_cap(self, total: int) -> bool:
        return total == self.cap == self.largest_total

    def overflows(self, listing: Listing) -> bool:
        """Whether a query has more matches than it can list, by the best sign that there is."""
        cap, count, total = self.cap, self.count(listing), listing.total
        if listing.overflow or cap is None:
            return listing.overflow
        if count is not None:
            return count > cap
        if self._announces:
            return False
        if total:
            is_lower_bound = self.estimate(listing) is None
            is_far_over = total.number > cap * ESTIMATE_ERROR
            if is_far_over or (is_lower_bound and total.number >= cap):
                return True
        return listing.size >= cap

    def may_be_cut(self, listing: Listing, promoted: int) -> bool:
        """Whether a listing that ended without a warning could have met a cap."""
        if self._announces or not listing.size:
            return False
        if listing.stated == listing.size < self.largest_total:
            return False
        return listing.size + promoted >= (self.cap or max(self.longest, self._known_page_size))

    def is_read_through(self, listing: Listing) -> bool:
        """Whether its pages came to an end, with no row moved and no word of a cut."""
        has_moved = listing.moved or not self.is_steady(listing)
        return listing.ended and not has_moved and not listing.admits_cut

    def evidence(self, scope: Listing, largest_inside: int, promoted: int = 0) -> Iterator[Fact]:
        """`largest_inside` is the largest total that was stated for any query within the scope."""
        if scope.pages:
            yield ScopeListing(scope.total, len(scope), self.is_read_through(scope))
        is_outnumbered = scope.stated is not None and scope.stated < largest_inside
        yield SiteLimits(
            longest_listing=max(self.longest, self._known_page_size, self._told) - promoted,
            largest_total=self.largest_total,
            announces_cuts=self._announces,
            totals_were_wrong=not self.exact or is_outnumbered,
            totals_were_right=self.is_confirmed,
        )
