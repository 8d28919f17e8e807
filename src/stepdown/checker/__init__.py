"""Tools that watch a run by rewriting its effects: the checker, the post-mortem, traces and profiles."""
