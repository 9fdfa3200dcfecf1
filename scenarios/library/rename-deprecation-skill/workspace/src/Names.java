public final class Names {
    public static String abbr(String name) {
        StringBuilder letters = new StringBuilder();
        for (String word : name.trim().split("\\s+")) {
            if (!word.isEmpty()) letters.append(Character.toUpperCase(word.charAt(0)));
        }
        return letters.toString();
    }
}
