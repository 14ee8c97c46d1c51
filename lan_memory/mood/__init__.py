"""The mood that opens each reply: finding it, and keeping it."""

from lan_memory.mood.fading import Carried
from lan_memory.mood.log import MoodRecord
from lan_memory.mood.moods import Moods, read_replies
from lan_memory.mood.pool import Mood, parse_mood
from lan_memory.mood.reply import Observed, is_cut_in_mood, parse_reply

__all__ = [
    "Carried",
    "Mood",
    "MoodRecord",
    "Moods",
    "Observed",
    "is_cut_in_mood",
    "parse_mood",
    "parse_reply",
    "read_replies",
]
