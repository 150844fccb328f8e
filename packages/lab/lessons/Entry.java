public class Entry {
    public static void main(String[] args) {
        int size = Table.SQUARES.length;
        System.out.println(size);
    }
}

class Table {
    static final int[] SQUARES;

    static {
        SQUARES = new int[] {0, 1, 4, 9};
    }
}
