"""What every part needs: errors, limits, files, settings, plug-ins and the cache."""
