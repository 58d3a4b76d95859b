"""Hands a page's own request for its records to a source that needs no browser.

`learn` has the steps. An `observation` picks that request from the page's `exchanges`, and a
`rehearsal` makes a `template` of it, out of the `edits` that each control causes. JSON goes to the
API source, with the page's names and links for its `records`. HTML goes to a `scripted_form`,
whose later pages may come as `fragments`.
"""
