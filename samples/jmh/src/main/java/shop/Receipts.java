package shop;

final class Receipts {
    static String print(String[] skus, long[] cents) {
        StringBuilder text = new StringBuilder();
        long total = 0;
        for (int i = 0; i < skus.length; i++) {
            text.append(line(skus[i], cents[i]));
            total += cents[i];
        }
        return text.append("Total ").append(money(total)).toString();
    }

    private static String line(String sku, long cents) {
        if (!Orders.isValid(sku)) throw new IllegalArgumentException(sku);
        return sku + " " + money(cents) + "\n";
    }

    private static String money(long cents) {
        return cents / 100 + (cents % 100 < 10 ? ".0" : ".") + cents % 100;
    }
}
