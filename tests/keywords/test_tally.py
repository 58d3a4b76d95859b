from hwcrawl.strategies.keywords.tally import Tally


def pages_until_dry(page_size):
    tally = Tally(page_size)
    for _ in range(2000 // page_size):
        tally.add(page_size, page_size)
    tally.end_sweep()
    pages = 0
    while not tally.is_dry():
        tally.add(page_size, 0)
        pages += 1
    return pages


def test_pages_that_list_the_whole_site_again_end_the_search_sooner():
    assert pages_until_dry(2000) == 4
    assert pages_until_dry(100) == 20
