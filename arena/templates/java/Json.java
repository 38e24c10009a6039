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
            char first = key.charAt(1); // which rules out most keys quickly
            if (first != '\\' && !name.isEmpty() && first != name.charAt(0)) continue;
            if (unquote(key).equals(name)) return new Json(parts.get(i + 1));
        }
        return new Json("");
    }

    Json get(int index) {
        return new Json(source.startsWith("[") && index < parts.size() ? parts.get(index) : "");
    }

    List<String> keys() {
        List<String> keys = new ArrayList<>();
        for (int i = 0; source.startsWith("{") && i < parts.size(); i += 2) {
            keys.add(unquote(parts.get(i)));
        }
        return keys;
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

    String text() {
        return source.startsWith("\"") ? unquote(source) : "";
    }

    /** As the referee wrote it, such as null. */
    @Override
    public String toString() {
        return source;
    }

    private static String unquote(String quoted) {
        if (quoted.indexOf('\\') < 0) return quoted.substring(1, quoted.length() - 1);
        StringBuilder text = new StringBuilder();
        for (int i = 1; i < quoted.length() - 1; i++) {
            char c = quoted.charAt(i);
            if (c == '\\') {
                c = quoted.charAt(++i);
                int escape = "bfnrt".indexOf(c);
                if (c == 'u') {
                    c = (char) Integer.parseInt(quoted.substring(i + 1, i + 5), 16);
                    i += 4;
                }
                if (escape >= 0) c = "\b\f\n\r\t".charAt(escape);
            }
            text.append(c);
        }
        return text.toString();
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
