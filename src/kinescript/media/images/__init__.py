"""Image files, as cameras and design tools save them, turned into bitmaps."""
