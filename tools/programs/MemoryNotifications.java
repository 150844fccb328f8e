// options: -Xmx256m -XX:+UseSerialGC
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** What monitoring libraries ask of the beans: notifications, GcInfo, thresholds, and who is in native code. */
public class MemoryNotifications {
    static final int MEGABYTE = 1 << 20;
    static final BlockingQueue<Notification> heard = new LinkedBlockingQueue<>();
    static volatile Thread notifier;
    static final NotificationListener LISTENER = (notification, handback) -> {
        notifier = Thread.currentThread();
        heard.add(notification);
    };
    static byte[] held;

    static void show(Object... values) {
        System.out.println(Arrays.toString(values));
    }

    static long total(Map<String, MemoryUsage> usages) {
        return usages.values().stream().mapToLong(MemoryUsage::getUsed).sum();
    }

    static void collections() throws Exception {
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        for (Object each : collectors) ((NotificationEmitter) each).addNotificationListener(LISTENER, null, null);
        held = new byte[20 * MEGABYTE];
        held = null;
        System.gc();
        GarbageCollectionNotificationInfo news;
        do news = GarbageCollectionNotificationInfo.from((CompositeData) heard.take().getUserData());
        while (!news.getGcCause().equals("System.gc()"));
        show(news.getGcAction(), notifier.getName(), notifier.isDaemon(), notifier.getThreadGroup().getName());
        for (GarbageCollectorMXBean each : collectors) {
            ((NotificationEmitter) each).removeNotificationListener(LISTENER);
            if (!each.getName().equals(news.getGcName())) continue;
            GcInfo info = ((com.sun.management.GarbageCollectorMXBean) each).getLastGcInfo();
            show(info.getId() == each.getCollectionCount(), info.getId() >= news.getGcInfo().getId(), info.getDuration() >= 0,
                info.getMemoryUsageAfterGc().size() == ManagementFactory.getMemoryPoolMXBeans().size(), (int) info.get("GcThreadCount") > 0);
        }
        show(total(news.getGcInfo().getMemoryUsageBeforeGc()) - total(news.getGcInfo().getMemoryUsageAfterGc()) > 15 * MEGABYTE);
    }

    static void next(MemoryPoolMXBean pool, String type) throws Exception {
        Notification notification;
        do notification = heard.take();
        while (!notification.getType().equals(type));
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
        show(type, info.getPoolName().equals(pool.getName()), info.getCount(), info.getUsage().getUsed() > 60 * MEGABYTE);
    }

    static void thresholds() throws Exception {
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(each -> each.getType() == MemoryType.HEAP && each.isUsageThresholdSupported()).findFirst().get();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener(LISTENER, null, null);
        pool.setUsageThreshold(60 * MEGABYTE);
        show(pool.isUsageThresholdExceeded(), pool.getUsageThresholdCount());
        for (int round = 0; round < 2; round++) {
            // This is too large for any young generation.
            held = new byte[100 * MEGABYTE];
            next(pool, MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED);
            if (round == 0) {
                pool.setCollectionUsageThreshold(60 * MEGABYTE);
                System.gc();
                next(pool, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED);
                show(pool.isUsageThresholdExceeded(), pool.isCollectionUsageThresholdExceeded());
            }
            held = null;
            System.gc();
            while (pool.isUsageThresholdExceeded() || pool.isCollectionUsageThresholdExceeded()) Thread.sleep(5);
        }
        show(pool.getUsageThresholdCount());
    }

    static void inNative() throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Pipe pipe = Pipe.open();
        Thread reader = new Thread(new FutureTask<>(() -> {
            pipe.source().read(ByteBuffer.allocate(1));
            return heard.poll(1, TimeUnit.DAYS);
        }));
        heard.clear();
        reader.setDaemon(true);
        reader.start();
        while (!threads.getThreadInfo(reader.getId()).isInNative()) Thread.sleep(5);
        pipe.sink().close();
        while (reader.getState() != Thread.State.TIMED_WAITING) Thread.sleep(5);
        show(threads.getThreadInfo(reader.getId()).isInNative(), threads.getThreadInfo(Thread.currentThread().getId()).isInNative());
    }

    public static void main(String[] args) throws Exception {
        collections();
        thresholds();
        inNative();
    }
}
