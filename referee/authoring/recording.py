"""One seat's side of a stored game."""

from contextlib import suppress

from referee.bots.bot import Bot
from referee.bots.entries.source import digest_of
from referee.errors import RefereeError, UsageError
from referee.match.game_record import game_id
from referee.match.recorded import Exchange, dealt, fault_of, step_through, transcript
from referee.results.results import Results, StoredGame
from referee.text import one_line
from referee.tournament.contest import SourceStore
from referee.valepaska.game.moves import IllegalMoveError, Move


class Recording:
    """All that one process was sent, up to the end of a stored game or to one `move` of it."""

    def __init__(
        self, results: Results, game: StoredGame, seat: int | None, move: int | None = None
    ) -> None:
        moves = game.record.moves
        if move is not None and move not in range(len(moves)):
            raise UsageError(f"--move: game {game.id} has the moves 0 to {len(moves) - 1}.")
        if seat is None:
            if move is None:
                raise UsageError("Say whose input, with --seat N or --move N.")
            seat = moves[move].seat
        game.check_seat(seat)
        self.results = results
        self.game = game
        self.seat = seat
        self.spec = results.spec(game.match)
        self.records = results.store.games(game.match.name)
        try:
            self.exchanges = list(transcript(self.spec, self.records, seat, game.number))
        except IllegalMoveError as error:
            raise RefereeError(
                f"The record of {game.id} breaks the rules: {error}. Try `referee verify`."
            ) from None
        if not self.exchanges:
            raise UsageError(
                f"{one_line(game.bots[seat])} had retired by game {game.id}, and was sent "
                f"nothing. Its last game was {game_id(game.match.name, self._last_started())}."
            )

        if move is not None:
            self._end_at(move)

    def _end_at(self, move: int) -> None:
        game, name = self.game, one_line(self.game.bots[self.seat])
        places = [(exchange.game, exchange.move_index) for exchange in self.exchanges]
        if (game.number, move) in places:
            del self.exchanges[places.index((game.number, move)) + 1 :]
        elif (mover := game.record.moves[move].seat) != self.seat:
            raise UsageError(f"--move: seat {mover} made move {move}, not seat {self.seat}.")
        else:
            raise UsageError(f"--move: {name} had forfeited by move {move}, and was not asked.")

    def _last_started(self) -> int:
        faults = (fault_of(record, self.seat) for record in self.records)
        return sum(not fault or fault.kind != "retired" for fault in faults) - 1

    def stored_bot(self, sources: SourceStore) -> Bot:
        bot = self.spec.seats[self.seat]
        assert bot
        if digest := bot.program.source:
            archive = self.results.store.source(digest)
            # The build cache trusts digests, and a results folder may be anyone's.
            with suppress(ValueError):
                if digest_of(archive) == digest:
                    sources.add_source(digest, archive)
                    return bot
            raise RefereeError(f"The stored source of {one_line(bot.name)} is damaged.")
        return bot

    def try_move(self, exchange: Exchange, move: Move) -> None:
        """Raises IllegalMoveError if the move would not have been allowed at that point."""
        record = self.records[exchange.game]
        game = dealt(record, self.spec.rules)
        for index in step_through(game, record):
            if index == exchange.move_index:
                game.apply(move)
                return
