language: cpp
build: c++ -O2 -std=c++17 -o bot ./*.cpp
run: ./bot
