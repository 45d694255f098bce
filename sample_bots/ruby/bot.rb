# A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
#
# The referee writes one JSON request per line to standard input, and the bot answers each with
# one line on standard output. Make it your own by changing choose_play and choose_challenge.
#
# A card is a rank and a suit, such as "TH" for the ten of hearts.
# Standard output is for replies alone. To debug, use `warn`.

require "json"

# A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
class Dice
  def initialize(seed)
    @state = seed % 2_147_483_646 + 1
  end

  # A number from 0 to sides - 1.
  def roll(sides)
    @state = @state * 48_271 % 2_147_483_647
    @state % sides
  end
end

# It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
def choose_play(request, dice)
  hand, claims, max_cards = request.values_at("hand", "claims", "max_cards")
  # Claims run from low to high, with "2" last.
  claims.each do |claim|
    fitting, others = hand.partition { |card| card[0] == claim }
    next if fitting.empty?

    cards = fitting.first(max_cards)
    # Now and then slip in an extra card, but never the last: last cards get challenged.
    cards << others[0] if cards.size < max_cards && others.size > 1 && dice.roll(10).zero?
    return { action: "play", claim: claim, cards: cards }
  end
  return { action: "pass" } if request["actions"].include?("pass") # only while opening the game

  # No card fits, so lie.
  { action: "play", claim: claims[dice.roll(claims.size)], cards: [hand[dice.roll(hand.size)]] }
end

# Someone else has played. After a challenge, whoever was wrong takes the whole pile.
def choose_challenge(request, dice)
  play = request["last_play"]
  held = request["hand"].count { |card| card[0] == play["claim"] }
  certain_lie = held + play["count"] > 4 # the deck has four cards of each rank
  last_cards = request["hand_sizes"][play["seat"]].zero? && request["stock_size"].zero?
  { action: certain_lie || last_cards || dice.roll(50).zero? ? "challenge" : "accept" }
end

$stdout.sync = true # send each reply at once
dice = Dice.new(0)
# Given a file of requests, it leaves standard input free for a debugger.
input = ARGV.size == 1 ? File.open(ARGV[0]) : $stdin
input.each_line do |line|
  request = JSON.parse(line)
  break if request["type"] == "bye"

  # `events` is all that happened since the last request: the place to count cards.
  request.fetch("events", []).each do |event|
    dice = Dice.new(event["seed"]) if event["type"] == "game_start"
  end

  move = {} # "hello" needs only the id
  move = choose_play(request, dice) if request["type"] == "play"
  move = choose_challenge(request, dice) if request["type"] == "challenge"
  puts JSON.generate({ id: request["id"] }.merge(move))
end
