"""The general reader, which finds requests in any text, and the search that undoes what copying did."""
