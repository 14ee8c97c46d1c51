"""The mood that opens each reply: finding it, and keeping it."""

from lan_memory.mood.log import MoodRecord
from lan_memory.mood.moods import Moods, read_replies
from lan_memory.mood.pool import Mood, parse_mood
from lan_memory.mood.reply import Observed, parse_reply

__all__ = ["Mood", "MoodRecord", "Moods", "Observed", "parse_mood", "parse_reply", "read_replies"]
