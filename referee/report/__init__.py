"""Results for people and for programs: tables, exports, replays and the HTML report."""
