language: go
build: go build -o bot ./*.go
run: ./bot
