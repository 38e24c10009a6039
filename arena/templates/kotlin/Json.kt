// Just enough JSON for the referee's messages. No need to edit this.

/** One value. A missing value, or one of another type, reads as empty. */
class Json(val value: Any?) {
    operator fun get(name: String) = members()[name] ?: Json(null)

    operator fun get(index: Int) = (value as? List<*>)?.getOrNull(index) as? Json ?: Json(null)

    @Suppress("UNCHECKED_CAST")
    fun members() = value as? Map<String, Json> ?: emptyMap()

    fun <T> list(parse: (Json) -> T) = (value as? List<*>).orEmpty().map { parse(it as Json) }

    fun real() = value as? Double

    fun int() = real()?.toInt() ?: 0

    fun bool() = value == true

    fun text() = value as? String ?: ""

    override fun toString() = value.toString()
}

class JsonReader(private val source: String) {
    private var at = 0

    fun value(): Json {
        val first = peek()
        val start = at++
        when (first) {
            '{' -> {
                val members = LinkedHashMap<String, Json>()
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
            '"' -> {
                val text = StringBuilder()
                while (source[at++] != '"') {
                    text.append(if (source[at - 1] == '\\') escaped() else source[at - 1])
                }
                return Json(text.toString())
            }
        }
        while (source[at] !in ",]} ") at++
        return when (val word = source.substring(start, at)) {
            "true", "false" -> Json(word == "true")
            "null" -> Json(null)
            else -> Json(word.toDouble())
        }
    }

    private fun escaped(): Char {
        val letter = source[at++]
        if (letter != 'u') return "\b\u000C\n\r\t".getOrElse("bfnrt".indexOf(letter)) { letter }
        at += 4
        return source.substring(at - 4, at).toInt(16).toChar()
    }

    /** The next character that starts or ends a value. */
    private fun peek(): Char {
        while (source[at] in ",: \t") at++
        return source[at]
    }
}
