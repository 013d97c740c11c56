"""Translates a region's Python syntax tree to LLVM IR, by partial evaluation.

The translator is an interpreter of Python that works on abstract values (`types.values`), and inlines every call from
its source. An operation on what is known at compile time, such as a check of a kind, a field's name or a default
argument, is done there and then. Any other emits instructions. A path that cannot be translated ends in a bailout.

Start at `region`, which repeats the translation until its guesses at layouts hold. `translator` lists the parts that
keep state, and `statements`, `expressions`, `attributes` and `calls` walk the tree. The few functions whose source
cannot be inlined have `intrinsics` (with `strings`), which emit IR, or `stubs`, which are Python that can be.
"""
