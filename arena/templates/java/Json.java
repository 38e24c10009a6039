// Just enough JSON for the referee's messages. No need to edit this.
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One value in a line. A missing value, or one of another type, reads as empty. */
final class Json {
    private final String source;
    /** The items of an array, or the keys and values of an object in turn. */
    private final List<String> parts = new ArrayList<>();

    Json(String text) {
        source = text.trim();
        if (source.startsWith("[") || source.startsWith("{")) split();
    }

    Json get(String name) {
        for (int i = 0; source.startsWith("{") && i + 1 < parts.size(); i += 2) {
            String key = parts.get(i);
            if (key.length() == name.length() + 2 && key.startsWith(name, 1)) {
                return new Json(parts.get(i + 1));
            }
        }
        return new Json("");
    }

    <T> List<T> list(Function<Json, T> parse) {
        List<T> items = new ArrayList<>();
        if (!source.startsWith("[")) return items;
        for (String part : parts) items.add(parse.apply(new Json(part)));
        return items;
    }

    int[] integers() {
        int[] items = new int[source.startsWith("[") ? parts.size() : 0];
        for (int i = 0; i < items.length; i++) items[i] = new Json(parts.get(i)).integer();
        return items;
    }

    boolean exists() {
        return !source.isEmpty();
    }

    boolean bool() {
        return source.equals("true");
    }

    double real() {
        boolean isNumber = exists() && "-0123456789".indexOf(source.charAt(0)) >= 0;
        return isNumber ? Double.parseDouble(source) : 0;
    }

    int integer() {
        return (int) real();
    }

    /** The referee's words need no escapes, so none are undone. */
    String text() {
        return source.startsWith("\"") ? source.substring(1, source.length() - 1) : "";
    }

    private void split() {
        int start = 1;
        int depth = 0;
        boolean quoted = false;
        for (int i = 1; i < source.length(); i++) {
            char c = source.charAt(i);
            if (quoted) {
                if (c == '\\') i++;
                quoted = c != '"';
            } else if (c == '"') {
                quoted = true;
            } else if (c == '[' || c == '{') {
                depth++;
            } else if (depth > 0) {
                if (c == ']' || c == '}') depth--;
            } else if (c == ',' || c == ':' || c == ']' || c == '}') {
                String part = source.substring(start, i).trim();
                if (!part.isEmpty()) parts.add(part);
                start = i + 1;
            }
        }
    }
}
