from configparser import ConfigParser
from pathlib import Path

settings = ConfigParser()
settings.read(Path(__file__).with_name("settings.ini"))


def accepts(size_in_bytes):
    return size_in_bytes <= settings.getint("uploads", "max_megabytes") * 1_000_000
