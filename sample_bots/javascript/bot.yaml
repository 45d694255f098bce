language: javascript
run: node bot.js
