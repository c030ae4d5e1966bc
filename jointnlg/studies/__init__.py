"""People in the loop: the browser game, the rating page, and what their logs show."""
