"""What a Claude Code conversation costs to carry: context, x-factor and cache age."""

__version__ = "0.2.0"
