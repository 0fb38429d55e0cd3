"""Each kind is the module of its name, with a function `find` from a case to answers."""

# In the order in which they claim samples: a cause comes before its symptoms.
KINDS = (
    "tier",
    "same-code",
    "exceptions",
    "work-removed",
    "inlining",
    "intrinsic",
    "implementation",
    "allocation",
    "locks",
    "slow-instruction",
    "vectors",
    "branching",
    "dependency",
    "spills",
    "extra-work",
    "barriers",
    "bounds-checks",
    "null-checks",
    "type-checks",
    "safepoints",
    "loop-shape",
)
