"""Bounds on what users give, far above real use, so that a mistake is refused at once."""

FILE_BYTES = 256 * 2**20  # of a file that is read whole, and of a workbook once unpacked
LINE_CHARACTERS = 20_000  # of a table's cell, an instruction or an act
COMMANDS = 200  # of one text; the follower takes in no more
NESTING = 50  # of lists and tables in a settings file
WORLD_SIDE = 500  # cells; all floors together have at most its square
FLOORS = 100  # of a drawn world
SLOTS = 1000  # in one act, and so values of one slot
VARIANTS = 500  # of one constituent
REQUEST_BYTES = 16_384  # from a browser
SEEDS = 10_000  # of a comparison
SWEEP_RUNS = 10_000  # combinations times seeds
EPISODES = 10_000_000  # of training
TEST_EPISODES = 1_000_000  # of an evaluation, or of one trial of a comparison
SAMPLES = 100_000  # simulated people for one text
JOBS = 1024  # processes on one machine
