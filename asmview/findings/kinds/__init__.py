"""Each kind is the module of its name, with a function `find` from a ledger to answers."""

# In the order in which they claim samples: a cause comes before its symptoms.
KINDS = (
    "tier",
    "inlining",
    "implementation",
    "vectors",
    "allocation",
    "barriers",
    "bounds-checks",
    "null-checks",
    "type-checks",
    "safepoints",
    "spills",
    "locks",
)
