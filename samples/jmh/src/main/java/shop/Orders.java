package shop;

import java.util.regex.Pattern;

final class Orders {
    private static final Pattern SKU = Pattern.compile("[A-Z]{3}-[0-9]{4}");

    /** Each round waits for the one before, so the time follows their number even on a busy machine. */
    static long sign(long order) {
        for (int round = 0; round < 1000; round++) {
            order = (order ^ order >>> 29) * 0x9E3779B97F4A7C15L;
        }
        return order;
    }

    static boolean isValid(String sku) {
        return SKU.matcher(sku).matches();
    }
}
