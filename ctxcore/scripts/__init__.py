"""What statusline.py and hook.py do."""
