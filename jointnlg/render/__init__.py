"""Games as text maps, pictures and animations."""
