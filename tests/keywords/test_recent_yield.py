from hwcrawl.strategies.keywords.recent_yield import RecentYield


def pages_until_dry(page_size):
    recent_yield = RecentYield(page_size)
    for _ in range(2000 // page_size):
        recent_yield.add(page_size, page_size)
    recent_yield.end_sweep()
    pages = 0
    while not recent_yield.is_dry():
        recent_yield.add(page_size, 0)
        pages += 1
    return pages


def test_pages_that_list_the_whole_site_again_end_the_search_sooner():
    assert pages_until_dry(2000) == 4
    assert pages_until_dry(100) == 20
