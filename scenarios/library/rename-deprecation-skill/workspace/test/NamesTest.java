public final class NamesTest {
    public static void main(String[] args) {
        assert Names.abbr("night shift rota").equals("NSR");
    }
}
