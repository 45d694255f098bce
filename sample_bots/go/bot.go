// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choosePlay and chooseChallenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use log.Println(...).

package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

// Request has the fields that this bot uses. Add others as you need them.
type Request struct {
	Type      string           `json:"type"`
	ID        int              `json:"id"`
	Events    []map[string]any `json:"events"`
	Hand      []string         `json:"hand"`
	HandSizes []int            `json:"hand_sizes"`
	StockSize int              `json:"stock_size"`
	LastPlay  *Play            `json:"last_play"`
	Actions   []string         `json:"actions"`
	Claims    []string         `json:"claims"`
	MaxCards  int              `json:"max_cards"`
}

type Play struct {
	Seat  int    `json:"seat"`
	Claim string `json:"claim"`
	Count int    `json:"count"`
}

// Reply has Claim and Cards only for the action "play".
type Reply struct {
	ID     int      `json:"id"`
	Action string   `json:"action,omitempty"`
	Claim  string   `json:"claim,omitempty"`
	Cards  []string `json:"cards,omitempty"`
}

// A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
var state int64 = 1

func reseed(seed int64) {
	state = seed%2147483646 + 1
}

// roll gives a number from 0 to sides - 1.
func roll(sides int) int {
	state = state * 48271 % 2147483647
	return int(state) % sides
}

// It is our turn: put down some cards, and claim one of the ranks in Claims for them.
func choosePlay(request Request) Reply {
	for _, claim := range request.Claims { // from low to high, with "2" last
		var cards, others []string
		for _, card := range request.Hand {
			if card[:1] != claim {
				others = append(others, card)
			} else if len(cards) < request.MaxCards {
				cards = append(cards, card)
			}
		}
		if len(cards) == 0 {
			continue
		}
		// Now and then slip in an extra card, but never the last: last cards get challenged.
		if len(cards) < request.MaxCards && len(others) > 1 && roll(10) == 0 {
			cards = append(cards, others[0])
		}
		return Reply{Action: "play", Claim: claim, Cards: cards}
	}
	for _, action := range request.Actions {
		if action == "pass" { // only while the game is being opened
			return Reply{Action: "pass"}
		}
	}
	// No card fits, so lie.
	claim := request.Claims[roll(len(request.Claims))]
	card := request.Hand[roll(len(request.Hand))]
	return Reply{Action: "play", Claim: claim, Cards: []string{card}}
}

// Someone else has played. After a challenge, whoever was wrong takes the whole pile.
func chooseChallenge(request Request) Reply {
	play := request.LastPlay
	held := 0
	for _, card := range request.Hand {
		if card[:1] == play.Claim {
			held++
		}
	}
	certainLie := held+play.Count > 4 // the deck has four cards of each rank
	lastCards := request.HandSizes[play.Seat] == 0 && request.StockSize == 0
	if certainLie || lastCards || roll(50) == 0 {
		return Reply{Action: "challenge"}
	}
	return Reply{Action: "accept"}
}

func main() {
	requests := os.Stdin
	// Given a file of requests, it leaves standard input free for a debugger.
	if len(os.Args) == 2 {
		var err error
		if requests, err = os.Open(os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
	input := json.NewDecoder(requests)
	output := json.NewEncoder(os.Stdout) // unbuffered; a bufio.Writer would need Flush
	for {
		var request Request
		if err := input.Decode(&request); err == io.EOF || request.Type == "bye" {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		// Events is all that happened since the last request: the place to count cards.
		for _, event := range request.Events {
			if event["type"] == "game_start" {
				reseed(int64(event["seed"].(float64)))
			}
		}

		var reply Reply // "hello" needs only the id
		switch request.Type {
		case "play":
			reply = choosePlay(request)
		case "challenge":
			reply = chooseChallenge(request)
		}
		reply.ID = request.ID
		if err := output.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}
