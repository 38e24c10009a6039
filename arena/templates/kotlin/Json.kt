// Just enough JSON for the referee's messages. No need to edit this.

/** One value. A missing value, or one of another type, reads as empty. */
class Json(private val value: Any?) {
    operator fun get(name: String) = members()[name] ?: Json(null)

    @Suppress("UNCHECKED_CAST")
    fun members() = value as? Map<String, Json> ?: emptyMap()

    fun <T> list(parse: (Json) -> T) = (value as? List<*>).orEmpty().map { parse(it as Json) }

    fun real() = value as? Double

    fun int() = real()?.toInt() ?: 0

    fun bool() = value == true

    fun text() = value as? String ?: ""
}

class JsonReader(private val source: String) {
    private var at = 0

    fun value(): Json {
        val first = peek()
        val start = at++
        when (first) {
            '{' -> {
                val members = HashMap<String, Json>()
                while (peek() != '}') members[value().text()] = value()
                at++
                return Json(members)
            }
            '[' -> {
                val items = ArrayList<Json>()
                while (peek() != ']') items.add(value())
                at++
                return Json(items)
            }
            '"' -> { // the referee's words need no escapes, so none are undone
                while (source[at] != '"') at += if (source[at] == '\\') 2 else 1
                return Json(source.substring(start + 1, at++))
            }
        }
        while (source[at] !in ",]} ") at++
        return when (val word = source.substring(start, at)) {
            "true", "false" -> Json(word == "true")
            "null" -> Json(null)
            else -> Json(word.toDouble())
        }
    }

    /** The next character that starts or ends a value. */
    private fun peek(): Char {
        while (source[at] in ",: \t") at++
        return source[at]
    }
}
