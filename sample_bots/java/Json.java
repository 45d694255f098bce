import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JSON value. A member that is not there reads as null: 0, false, "" or no items. */
final class Json {
    private double number;
    private String text = "";
    private List<Json> items = List.of();
    private Map<String, Json> members = Map.of();

    /** Throws on text that it cannot read. */
    static Json parse(String line) {
        return new Parser(line).value();
    }

    Json get(String key) {
        return members.getOrDefault(key, new Json());
    }

    int integer() {
        return (int) number;
    }

    boolean bool() {
        return number != 0;
    }

    String text() {
        return text;
    }

    List<Json> items() {
        return items;
    }

    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items) texts.add(item.text);
        return texts;
    }

    private static final class Parser {
        private final String line;
        private int at;

        Parser(String line) {
            this.line = line;
        }

        Json value() {
            Json value = new Json();
            if (take("{")) {
                value.members = new HashMap<>();
                while (!take("}")) {
                    if (!value.members.isEmpty()) expect(",");
                    String key = string();
                    expect(":");
                    value.members.put(key, value());
                }
            } else if (take("[")) {
                value.items = new ArrayList<>();
                while (!take("]")) {
                    if (!value.items.isEmpty()) expect(",");
                    value.items.add(value());
                }
            } else if (line.startsWith("\"", at)) {
                value.text = string();
            } else if (take("true")) {
                value.number = 1;
            } else if (!take("false") && !take("null")) {
                int start = at;
                skipAny("+-.0123456789eE");
                value.number = Double.parseDouble(line.substring(start, at));
            }
            return value;
        }

        private String string() {
            expect("\"");
            StringBuilder text = new StringBuilder();
            for (char letter = line.charAt(at++); letter != '"'; letter = line.charAt(at++)) {
                text.append(letter == '\\' ? escape() : letter);
            }
            return text.toString();
        }

        private char escape() {
            char letter = line.charAt(at++);
            if (letter == 'u') {
                at += 4;
                return (char) Integer.parseInt(line.substring(at - 4, at), 16);
            }
            int index = "bfnrt".indexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
        }

        private void skipAny(String letters) {
            while (at < line.length() && letters.indexOf(line.charAt(at)) >= 0) at++;
        }

        /** Skips white space, and then the token if it comes next. */
        private boolean take(String token) {
            skipAny(" \t\r\n");
            if (!line.startsWith(token, at)) return false;
            at += token.length();
            return true;
        }

        private void expect(String token) {
            if (!take(token)) throw new IllegalArgumentException("JSON: expected " + token);
        }
    }
}
