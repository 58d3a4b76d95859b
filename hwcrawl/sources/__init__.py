"""Form values in, pages out. `source.Source` is the interface, and `kinds` lists the kinds."""
